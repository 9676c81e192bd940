// SPDX-License-Identifier: GPL-2.0-only
/* The log of a failure ends with the events and records that its case saw. */
#include "observe/transcript_text.h"
#include "run/plan/part.h"

PART(transcript, .transcribe = transcript_print);
