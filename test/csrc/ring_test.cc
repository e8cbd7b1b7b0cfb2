// The ring between a host and its helper.
#include "ring/ring.h"

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <thread>

namespace {

std::string Read(cm_ring &ring) {
  const cm_text piece = cm_ring_peek(&ring);
  std::string bytes(piece.data, piece.length);
  cm_ring_consume(&ring, bytes.size());
  return bytes;
}

TEST(Ring, TakesOnlyWhatFits) {
  const auto ring = std::make_unique<cm_ring>();
  const std::string bytes(CM_RING_BYTES + 1, 'x');
  EXPECT_EQ(cm_ring_write(ring.get(), {bytes.data(), bytes.size()}), CM_RING_BYTES);
  EXPECT_EQ(cm_ring_write(ring.get(), cm_text_of("y")), 0U);
  cm_ring_consume(ring.get(), 2);
  EXPECT_EQ(cm_ring_write(ring.get(), cm_text_of("abc")), 2U);
  EXPECT_EQ(Read(*ring).size(), CM_RING_BYTES - 2);
  EXPECT_EQ(Read(*ring), "ab");
  EXPECT_EQ(Read(*ring), "");
}

TEST(Ring, CarriesAStreamBetweenThreadsAsItsCountsWrapAround) {
  const auto ring = std::make_unique<cm_ring>();
  ring->written = ring->consumed = UINT32_MAX - CM_RING_BYTES - 5;
  std::string sent;
  for (int number = 0; sent.size() < size_t{3} * CM_RING_BYTES; number++) sent += std::to_string(number);
  std::thread writer([&] {
    for (size_t at = 0, size = 1; at < sent.size(); size = size * 7 % 90001)
      at += cm_ring_write(ring.get(), {sent.data() + at, std::min(size, sent.size() - at)});
  });
  std::string received;
  while (received.size() < sent.size()) received += Read(*ring);
  writer.join();
  EXPECT_TRUE(received == sent);
}

TEST(Ring, StaysInBoundsWhateverTheCountsSay) {
  const auto ring = std::make_unique<cm_ring>();
  const std::string bytes(size_t{2} * CM_RING_BYTES, 'x');
  const auto counts = {0U, 1U, CM_RING_BYTES - 1, CM_RING_BYTES, 3 * CM_RING_BYTES + 7, UINT32_MAX};
  for (const uint32_t written : counts) {
    for (const uint32_t consumed : counts) {
      ring->written = written;
      ring->consumed = consumed;
      const cm_text piece = cm_ring_peek(ring.get());
      EXPECT_GE(piece.data, ring->bytes);
      EXPECT_LE(piece.data + piece.length, ring->bytes + CM_RING_BYTES);
      EXPECT_LE(cm_ring_write(ring.get(), {bytes.data(), bytes.size()}), CM_RING_BYTES);
    }
  }
}

}  // namespace
