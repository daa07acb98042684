package example.tailer;

/** One record. {@code body} is its JSON or text on one line, or its bytes in Base64. */
record JournalRecord(long seq, String stream, String body) {}
