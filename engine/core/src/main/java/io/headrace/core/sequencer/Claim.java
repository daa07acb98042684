package io.headrace.core.sequencer;

/**
 * The right to advance one named position. A new claim fences the previous holder: that holder's commits that are ahead
 * of the claim in the ring count towards the position, and its later commits are refused.
 */
public final class Claim {
    private final String name;

    byte[] position = new byte[0];
    long lastSeq;

    /** Claims the position with this ASCII name, once it is given to {@link Publisher#claim}. */
    public Claim(String name) {
        this.name = name;
    }

    public String name() {
        return name;
    }

    /** The position as stored when the claim was granted, or no bytes if it is new. */
    public byte[] position() {
        return position;
    }

    /** The last sequence stored with this position when the claim was granted, or 0. */
    public long lastSeq() {
        return lastSeq;
    }
}
