package io.headrace.engine.flow;

import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.TextBuffer;

/**
 * One step of a flow, which edits, drops or multiplies records. The engine creates one copy of a stage for each thread,
 * so a copy needs no locks. After a failure or a crash, a stage may be given the same record again.
 */
@FunctionalInterface
public interface Stage {
    /** Where a stage sends its results. When a call returns, the stage may change the record and emit it again. */
    interface Output {
        /** Passes the input record on to the next stage. */
        void emit(FlowRecord record);

        /** Passes on a new record that the stage made with {@link FlowRecord#derive}. */
        void emitDerived(FlowRecord record);

        /** Fails one of several derived records, and lets the others go on. */
        void reject(FlowRecord derived, RecordFault fault);

        /** Writes a whole record to the flow's events. {@link StageContext#event} is simpler for an ordinary event. */
        void event(FlowRecord event);
    }

    /** Called once on each copy, before its first record. */
    default void open(StageContext context) {}

    /**
     * Handles one record, which is valid only during the call. A record that is not emitted is dropped.
     *
     * @throws RecordFault to fail this record, which the step's {@code onError} then deals with
     * @throws Outage if something outside is down, so that the flow tries the record again later
     */
    void onRecord(FlowRecord record, Output out);

    /** Frees the copy's resources. */
    default void close() {}

    /** A stage that sets timers or reads side streams. Its type declares a {@link StageType#state}. */
    interface Stateful extends Stage {
        /**
         * Called for a timer whose time has come, earliest first. An exception stops the flow.
         *
         * @param cause an empty record with the timer's place in the journal, from which the stage derives what it emits
         */
        default void onTimer(TextBuffer key, long micros, FlowRecord cause, Output out) {}

        /**
         * Takes a record of a side stream, as the journal has it.
         *
         * @throws RecordFault to leave this record out, with a warning in the flow's status
         */
        default void onSideRecord(FlowRecord record) {}
    }
}
