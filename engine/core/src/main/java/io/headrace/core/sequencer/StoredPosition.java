package io.headrace.core.sequencer;

/**
 * A named position as the journal has it.
 *
 * @param lastSeq the last sequence that was stored with it, or 0
 */
@SuppressWarnings("ArrayRecordComponent") // Nothing compares these or changes their bytes.
public record StoredPosition(byte[] value, long lastSeq) {
    /** Positions with this prefix are the flows' own, and do not count as producers. */
    public static final String FLOW_PREFIX = "flow/";
}
