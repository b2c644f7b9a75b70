// What the code in this folder needs beyond POSIX. Each system's own folder defines the first
// three. Linux has calls for the rest, and plain/ does them without.
#pragma once

#include <cstddef>

namespace locum::os {

/// Whether the program has rights that its user lacks, as a set-user-ID one does.
bool is_privileged();

/// The C library's `environ`.
char** environment_block();

/// Where a user's caches go, from the home folder.
const char* cache_folder_in_home();

/// As `socketpair`. Where the system can, the ends close on exec from the start.
int open_socket_pair(int ends[2]);

/// A new, empty file in memory that has no name and closes on exec; or -1, with `errno` set.
int open_nameless_memory();

/// Leaves a mapping out of the children that this process forks.
void keep_from_forks(void* data, std::size_t bytes);

/// The folder whose entries stand for this process's descriptors.
const char* descriptor_folder();

/// Waits up to `milliseconds` for the peer to close `socket`, and ignores data that arrives.
bool await_hang_up(int socket, int milliseconds);

}  // namespace locum::os
