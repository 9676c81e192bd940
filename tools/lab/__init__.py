# SPDX-License-Identifier: GPL-2.0-only
"""Guests and bisection: the code of tools/vm and tools/bisect. See Documentation/guests.md."""
