/* SPDX-License-Identifier: GPL-2.0-only */
/* What the writer of JSON results shares with their reader. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

/* Raised when a field goes or changes its meaning, not when one is added. */
#define JSON_FORMAT_VERSION 1

#endif
