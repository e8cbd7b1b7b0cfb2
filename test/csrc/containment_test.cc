// The containment policy: whom memory is pinned on, and when a process has lost too much.
#include "base/containment.h"

#include <gtest/gtest.h>

namespace {

constexpr uint64_t kMb = 1 << 20;

// The worst verdict on a 64 MB guest over twenty steps, each with these changes in MB.
cm_memory_verdict WorstVerdict(uint64_t growth, uint64_t own_faults, uint64_t other_faults,
                               uint64_t released = 0, uint64_t cpu_ns = 10000000) {
  cm_memory_meter meter{};
  cm_memory_verdict worst = CM_MEMORY_FINE;
  for (uint64_t step = 0; step <= 20; step++) {
    const uint64_t own = own_faults == CM_FAULTS_UNKNOWN ? own_faults : step * own_faults * kMb;
    const cm_memory_sample sample{(500 + step * growth) * kMb, own + step * other_faults * kMb, own,
                                  step * released * kMb, step * cpu_ns};
    worst = std::max(worst, cm_memory_meter_add(&meter, &sample, 64 * kMb));
  }
  return worst;
}

TEST(MemoryMeter, BlamesAThreadOnlyForWhatNoOtherCanHaveAdded) {
  EXPECT_EQ(WorstVerdict(10, 10, 0), CM_MEMORY_EXCEEDED);
  EXPECT_EQ(WorstVerdict(30, 10, 20), CM_MEMORY_EXCEEDED);
  EXPECT_EQ(WorstVerdict(5, 5, 0), CM_MEMORY_COLLECT);
  EXPECT_EQ(WorstVerdict(0, 50, 0), CM_MEMORY_FINE) << "it churns";
  EXPECT_EQ(WorstVerdict(50, 0, 1), CM_MEMORY_FINE) << "the host grows in huge pages";
}

TEST(MemoryMeter, OnlySuspectsAThreadThatOthersMayHide) {
  EXPECT_EQ(WorstVerdict(15, 15, 15), CM_MEMORY_SUSPECT) << "one of it and its neighbours churns";
  EXPECT_EQ(WorstVerdict(15, CM_FAULTS_UNKNOWN, 0), CM_MEMORY_SUSPECT);
  EXPECT_EQ(WorstVerdict(0, CM_FAULTS_UNKNOWN, 0), CM_MEMORY_FINE);
  EXPECT_EQ(WorstVerdict(15, CM_FAULTS_UNKNOWN, 0, 0, 100000), CM_MEMORY_FINE) << "it has mostly slept";
  EXPECT_EQ(WorstVerdict(15, 15, 15, 15), CM_MEMORY_FINE) << "its engine says that it is the one that churns";
}

TEST(MemoryMeter, IsNotWornDownByNeighboursThatSwellAndShrink) {
  cm_memory_meter meter{};
  for (uint64_t step = 0; step <= 100; step++) {
    const cm_memory_sample sample{(500 + 3 * step + step % 2 * 30) * kMb, 18 * step * kMb, 3 * step * kMb, 0,
                                  0};
    cm_memory_meter_add(&meter, &sample, 64 * kMb);
  }
  EXPECT_GE(meter.at_most, 270 * kMb);
}

TEST(Containment, StopsBuildingIsolatesWhileTheirTableHasRoomForTheLiveOnes) {
  constexpr uint64_t kLeakedPerIsolate = 448;
  constexpr uint64_t kLiveIsolateBytes = uint64_t{64} << 10;
  constexpr uint64_t kLiveIsolates = 1024;
  EXPECT_FALSE(cm_too_much_leaked(390000 * kLeakedPerIsolate));
  EXPECT_TRUE(cm_too_much_leaked(256 * kMb - kLiveIsolates * kLiveIsolateBytes - 16 * kMb));
}

}  // namespace
