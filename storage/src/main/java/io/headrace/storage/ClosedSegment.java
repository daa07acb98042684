package io.headrace.storage;

/** A segment that takes no more records, and the sequence at which the next one starts. */
record ClosedSegment(Segment segment, long nextSeq) {}
