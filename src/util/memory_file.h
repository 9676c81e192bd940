/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UTIL_MEMORY_FILE_H
#define UTIL_MEMORY_FILE_H

/*
 * As memfd_create() with MFD_CLOEXEC, errno included. Where that is missing or
 * forbidden, it gives an unnamed file in a temporary directory.
 */
int memory_file(const char *name);

#endif
