package io.headrace.core.journal;

/**
 * One end of a range of the journal. Sequence and time both only rise, so once a record has reached
 * a bound, every later record has too; that is what lets a seek bisect.
 */
@FunctionalInterface
public interface JournalBound {
    /** The oldest record that is kept, whichever that is. */
    JournalBound START = (seq, micros) -> true;

    /** Stands for the end of the journal, until a replay opens and knows where that is. */
    JournalBound LATEST = (seq, micros) -> false;

    JournalBound NEVER = (seq, micros) -> false;

    boolean isReachedBy(long seq, long micros);

    static JournalBound atSeq(long first) {
        return (seq, micros) -> seq >= first;
    }

    static JournalBound afterSeq(long last) {
        return (seq, micros) -> seq > last;
    }

    static JournalBound atTime(long firstMicros) {
        return (seq, micros) -> micros >= firstMicros;
    }

    /** The later of the two. */
    default JournalBound and(JournalBound other) {
        return this == START ? other : (seq, micros) -> isReachedBy(seq, micros) && other.isReachedBy(seq, micros);
    }

    /** The earlier of the two. */
    default JournalBound or(JournalBound other) {
        return (seq, micros) -> isReachedBy(seq, micros) || other.isReachedBy(seq, micros);
    }
}
