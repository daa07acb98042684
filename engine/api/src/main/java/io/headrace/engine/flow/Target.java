package io.headrace.engine.flow;

import io.headrace.engine.RecordFault;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.record.FlowRecord;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Delivers a flow's records to one place. The engine calls {@link #stored} once, and then {@link #write}, {@link #flush}
 * and {@link #commit} in rounds. Calls may block. They never overlap, but they do not all come from the same thread.
 *
 * <p>After an {@link IOException} the engine closes the target, creates another, and delivers again from the stored
 * position. A target that stores its position atomically with its output therefore delivers exactly once. A target that
 * stores it afterwards, with {@link TargetContext#commit}, delivers at least once.
 *
 * <p>A target can do more by also implementing any of the nested interfaces.
 */
public interface Target extends Closeable {
    /** Returns the position of the last commit, or null if there has been none. This method must change nothing. */
    @Nullable
    Progress stored() throws IOException;

    /**
     * Takes a record, which is valid only during the call.
     *
     * @throws RecordFault if this record can never be delivered. The target must have taken no part of it.
     */
    void write(FlowRecord record) throws IOException;

    /** Sends what has been written, before each commit of records. Returns the records that the other side has refused. */
    default List<Refusal> flush() throws IOException {
        return List.of();
    }

    /**
     * Makes everything that was written durable, together with this position.
     *
     * @param last whether the flow is stopping, so that open output, such as a file, must be finished
     */
    void commit(Progress through, boolean last) throws IOException;

    /** Frees the target's resources without committing. */
    @Override
    default void close() {}

    /** A written record that cannot be delivered, named by its {@link FlowRecord#position} and {@link FlowRecord#part}. */
    record Refusal(long position, String part, RecordFault fault) {}

    /** A target that chooses when to commit. Any other commits as soon as it can, and after 1,000 records at the latest. */
    interface Paced extends Target {
        /** How long written records may wait for a commit. */
        Duration commitInterval();

        /** Whether the target holds so much that it should commit before the next input record. */
        default boolean isFull() {
            return false;
        }
    }

    /** A target that has work to do between {@link #stored} and the first write. */
    interface Recovering extends Target {
        /** Finishes the last commit, and undoes whatever was written after it. */
        void recover() throws IOException;

        /**
         * The first position of a batch that was being sent when the last attempt ended, or 0. The engine does not flush
         * before that whole batch is written again, so the target can repeat the very same request.
         */
        default long unsettledFrom() {
            return 0;
        }

        /** The last position of that batch. */
        default long unsettledThrough() {
            return unsettledFrom();
        }
    }

    /** A target that may have to commit although no record has come, for example to close a file at the end of its hour. */
    interface Timed extends Target {
        /** Called after writes, and as {@link #nanosUntilTime} asks. Returns whether the target should commit now. */
        boolean onTime(long nowNanos);

        /** How soon {@link #onTime} must be called if no record comes. {@link Long#MAX_VALUE} lets the flow sleep. */
        default long nanosUntilTime(long nowNanos) {
            return Duration.ofMillis(250).toNanos();
        }
    }

    /** A target whose records the engine may encode ahead, on all cores. It still gets {@link #write} for some records. */
    interface Encoding extends Target {
        /** What makes the target's encoders, on any thread. Empty if encoding costs less than handing it over. */
        Optional<Supplier<Encoder>> encoders();

        /** Like {@link #write}, for a record of which one of those encoders has made these bytes. */
        void writeEncoded(FlowRecord record, Encoder.Layout layout, DirectBuffer bytes, int offset, int length)
                throws IOException;
    }

    /** A target that commits only between source transactions, so that each of them appears whole. */
    interface Transactional extends Target {
        /** Whether it applies changes to tables. A change that fails then stops the flow, because skipping it would corrupt the table. */
        boolean appliesChanges();
    }

    /**
     * A target that keeps copies of captured tables. While it {@link #appliesChanges}, the engine also gives it the
     * source's notices, and tells it what the stages would have made of a row before it changed.
     */
    interface Replica extends Transactional {
        /** What a flow does to a table's rows on their way to the target. */
        enum Passage {
            /** Every row arrives as it was captured. */
            WHOLE,
            /** Some rows are left out, by their values. */
            SELECTED,
            /** Stages may change the rows. */
            MAPPED
        }

        /** How sure it is that the copy has a row's former self. */
        enum Match {
            /** The old row passed the flow's conditions. */
            PASSED,
            /** The source sent too little of the old row to tell, so the copy may have a row with this key. */
            POSSIBLE,
            /** A condition needs a column that the source did not send, so the row's fate is not known. */
            UNKNOWN
        }

        /** Compares a source's rows with their copies, for {@code validate}. */
        interface Comparison extends Closeable {
            /** Starts a source table. {@code probe} is as for {@link #onNotice}. */
            void beginTable(FlowRecord notice, @Nullable FlowRecord probe) throws IOException;

            /** Takes a row of that table, as the flow would deliver it. */
            void expect(FlowRecord row) throws IOException;

            /** Reads the copies, once all rows have been given. */
            void readCopies() throws IOException;

            /** Leaves out a row that changed during the comparison. */
            void exclude(FlowRecord change) throws IOException;

            /** One result for each table of the copy, with the members that the manual lists for {@code /v1/tables/validate}. */
            List<Map<String, Object>> results() throws IOException;
        }

        /** Announces the input record, as the flow received it, from which the next former rows and writes are made. */
        void onInput(FlowRecord received, Passage passage) throws IOException;

        /**
         * Takes what the stages make of the input's old row, before any write. The target removes that row unless a
         * write of the same input takes its place.
         */
        void onFormer(FlowRecord former, Match match) throws IOException;

        /**
         * Takes a source's notice.
         *
         * @param probe what the stages make of a delete in the notice's table, or null if no delete reaches the target
         * @param picksChanges whether a condition reads the operation, and so may leave out a load or a truncate on purpose
         */
        void onNotice(FlowRecord notice, @Nullable FlowRecord probe, Passage passage, boolean picksChanges)
                throws IOException;

        /** Starts a comparison that ignores these columns. It must change nothing in the copy. */
        Comparison compare(Set<String> ignoredColumns) throws IOException;

        /** Sets the copy's sequences to those in a notice of a scan, and returns one line about each. */
        List<String> carrySequences(FlowRecord notice) throws IOException;
    }

    /** A target that takes part in {@code flow rewind --replace}. Any other gets the rewound records twice. */
    interface Replacing extends Target {
        /** Says what replacing the output after this sequence would do, one line for each effect. It must change nothing. */
        List<String> describeReplace(long afterSeq) throws IOException;

        /** Names the files that hold records from these positions, for {@code headrace erase}. It must change nothing. */
        default List<String> filesWith(LongPredicate positions) throws IOException {
            return List.of();
        }

        /** The same for a target that writes tables. */
        default List<String> tablesWith(LongPredicate positions) throws IOException {
            return List.of();
        }

        /** Commits the position that a rewind goes back to. With {@code replace}, it also removes the output after that position. */
        default void rewind(Progress to, boolean replace) throws IOException {
            commit(to, true);
        }
    }

    /** A target that must know of the records that do not reach it. */
    interface FailureListener extends Target {
        /** Called when a record fails in a stage or in this target, with the record as the flow received it. */
        void onFailure(FlowRecord received, RecordFault fault);
    }
}
