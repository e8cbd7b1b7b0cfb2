// A job's way to its host. The defaults are for a host in the same process, which feeds jobs itself. Any
// thread.
#pragma once

#include "base/frame.h"
#include "seat.h"

namespace codemode {

class Job;

class HostLink {
 public:
  virtual ~HostLink() = default;
  // Never blocks.
  virtual void Send(const cm_frame &frame) = 0;
  // Whether so much waits to be sent that guests should make no more calls for now.
  virtual bool backlogged() const = 0;

  // Null unless the host looks at it.
  virtual Seat *SeatOf(uint32_t /*run*/) { return nullptr; }
  virtual bool HasUnread() const { return false; }
  // Feeds what the host has sent to the jobs that it is for.
  virtual void Fetch() {}

  // Whether the host can carry a run on elsewhere, so that a run may be stopped on suspicion.
  virtual bool CanMoveRuns() const { return false; }
  // The guest of a run that was stopped from outside no longer runs.
  virtual void GuestGone(uint32_t /*run*/) {}
  // The guest cannot be stopped. This need not return.
  virtual void GuestLost(const Job & /*job*/, cm_stop /*reason*/, const char * /*cause*/) {}
};

}  // namespace codemode
