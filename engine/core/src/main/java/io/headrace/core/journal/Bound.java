package io.headrace.core.journal;

/**
 * One end of a range of the journal. Sequence and time both only rise, so once a record has reached
 * a bound, every later record has too; that is what lets a seek bisect.
 */
@FunctionalInterface
public interface Bound {
    /** The oldest record that is kept, whichever that is. */
    Bound START = (seq, micros) -> true;

    Bound NEVER = (seq, micros) -> false;

    boolean isReachedBy(long seq, long micros);

    static Bound atSeq(long first) {
        return (seq, micros) -> seq >= first;
    }

    static Bound afterSeq(long last) {
        return (seq, micros) -> seq > last;
    }

    static Bound atTime(long firstMicros) {
        return (seq, micros) -> micros >= firstMicros;
    }

    /** The later of the two. */
    default Bound and(Bound other) {
        return this == START ? other : (seq, micros) -> isReachedBy(seq, micros) && other.isReachedBy(seq, micros);
    }

    /** The earlier of the two. */
    default Bound or(Bound other) {
        return (seq, micros) -> isReachedBy(seq, micros) || other.isReachedBy(seq, micros);
    }
}
