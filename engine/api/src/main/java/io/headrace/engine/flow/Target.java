package io.headrace.engine.flow;

import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Delivers a flow's records to one place. One thread calls {@link #stored} once, and then {@link #write}, {@link #flush}
 * and {@link #commit} in rounds.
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
    }

    /** A target that may have to commit although no record has come, for example to close a file at the end of its hour. */
    interface Timed extends Target {
        /** Called a few times a second. Returns whether the target should commit now. */
        boolean onTime(long nowNanos);
    }

    /** A target that commits only between source transactions, so that each of them appears whole. */
    interface Transactional extends Target {
        /** Whether it applies changes to tables. A change that fails then stops the flow, because skipping it would corrupt the table. */
        boolean appliesChanges();
    }

    /** A target that takes part in {@code flow rewind --replace}. Any other gets the rewound records twice. */
    interface Replacing extends Target {
        /** Says what replacing the output after this sequence would do, one line for each effect. It must change nothing. */
        List<String> describeReplace(long afterSeq) throws IOException;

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
