package io.headrace.engine.flow;

import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.TextBuffer;
import java.util.List;

/**
 * Declares that a stage has {@link KeyedState}, and describes that state.
 *
 * @param shape changes whenever a change of config makes the stored entries unfit, as a new key expression does
 * @param sideStreams streams whose records go to {@link Stage.Stateful#onSideRecord}, in journal order with the flow's own
 * @param hasOwnClock whether the stage moves its clock itself, by the times in its records
 * @param erasure finds the entries that {@code headrace erase} must remove
 */
public record StateSpec(String shape, List<String> sideStreams, boolean hasOwnClock, EntryTest erasure) {
    /** What an erase is looking for. */
    public interface Sought {
        /** Whether the erase removes the record with this sequence from the journal. */
        boolean hasSeq(long seq);

        /** Whether the erase's condition is true of this record. Give it an empty stream name if it belongs to none. */
        boolean matches(FlowRecord record);

        /** Whether this text is the one value that the erase's condition compares with. */
        boolean isValue(String text);
    }

    /** Judges one entry. The entry's timers go with it. */
    @FunctionalInterface
    public interface EntryTest {
        boolean isErased(TextBuffer key, TextBuffer value, Sought sought);
    }

    /** State on the journal's clock. An erase removes an entry whose key is the value that the erase looks for. */
    public StateSpec(String shape) {
        this(shape, List.of(), false, (key, value, sought) -> sought.isValue(key.toString()));
    }
}
