// Compiled into the sanitized addon only. With PLANTED_FAULT set, loading it makes a fault for each sanitizer
// to find.
#pragma once

#include <atomic>
#include <cstdlib>
#include <thread>

__attribute__((constructor)) static void PlantedFault() {
  if (getenv("PLANTED_FAULT") == nullptr) return;
  int *volatile shared = new int(0);
  // Relaxed, so that the two writes come one after the other and still race.
  std::atomic<bool> written{false};
  std::thread other([&] {
    ++*shared;
    written.store(true, std::memory_order_relaxed);
  });
  while (!written.load(std::memory_order_relaxed)) std::this_thread::yield();
  ++*shared;
  other.join();
  delete shared;
  _Exit(*shared);
}
