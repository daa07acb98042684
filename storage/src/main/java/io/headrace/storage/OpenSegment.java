package io.headrace.storage;

import io.headrace.core.journal.JournalState;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** What threads other than the sequencer's know of the open segment, and can ask of it. Safe for any thread. */
final class OpenSegment {
    private final Supplier<DurableMark> marks;
    private final JournalState state;
    private final AtomicInteger rollThrough = new AtomicInteger();

    OpenSegment(Supplier<DurableMark> marks, JournalState state) {
        this.marks = marks;
        this.state = state;
    }

    DurableMark mark() {
        return marks.get();
    }

    /** The bytes that each stream has in the segment. */
    Map<String, Long> streamBytes() {
        return state.growth();
    }

    /** Asks for the segment with this number to be closed before it reaches its size or age. */
    void requestRoll(int number) {
        rollThrough.accumulateAndGet(number, Math::max);
    }

    boolean isRollRequested(int number) {
        return number <= rollThrough.get();
    }
}
