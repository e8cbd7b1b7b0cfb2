// A helper's process and what is shared with it, as its host holds them. Node's own spawn would not do: it
// copies the host's page tables first, cannot tie a child's life to ours, and reaps none of an ended Worker.
#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "commons.h"

namespace codemode {

class Descriptor {
 public:
  Descriptor() = default;
  ~Descriptor() { Reset(); }
  Descriptor(const Descriptor &) = delete;
  Descriptor &operator=(const Descriptor &) = delete;

  void Reset(int number = -1);
  int get() const { return number_; }

 private:
  int number_ = -1;
};

class Child {
 public:
  struct Ending {
    int signal;  // or 0
    int exit_code;
    std::string error_output;
  };

  // `command` starts with the program's path. Throws std::system_error. On Linux the kernel kills the child
  // when the calling thread ends.
  Child(std::vector<std::string> command, std::vector<std::string> environment);
  ~Child();

  int bell() const { return bell_.get(); }
  Commons &commons() const { return *commons_; }

  void Kill() const;
  // Kills it if need be, and waits for it. Once.
  Ending Reap();

 private:
  struct Unmap {
    void operator()(Commons *commons) const;
  };

  std::unique_ptr<Commons, Unmap> commons_;
  Descriptor bell_;
  Descriptor errors_;
  pid_t pid_ = 0;
  bool reaped_ = false;
};

// In the helper. Null on failure.
Commons *MapCommons(int descriptor);

}  // namespace codemode
