package io.headrace.engine.source;

import io.headrace.engine.format.Item;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * A kind of source that fetches records itself. Name the class in {@code
 * META-INF/services/io.headrace.engine.source.SourceType}.
 *
 * @param <C> the config record
 */
public interface PollingType<C> extends SourceType<C> {
    /**
     * A running source, which one thread polls in a loop. After any exception the engine closes the source, shows the
     * message in the status, pauses, and creates another, which continues from the stored position.
     */
    interface Source extends AutoCloseable {
        /**
         * Adds the records that are available now to the inlet, and commits them. It should return within a few
         * seconds.
         *
         * @return whether there may be more. {@code run --once} polls until this is false.
         */
        boolean poll() throws IOException;

        /**
         * Whether the polls so far would have met an earlier failure again. Until then, the status keeps showing that
         * failure.
         */
        default boolean hasTried() {
            return true;
        }

        /** Why the source cannot make progress although it keeps its connection, or an empty string if it can. */
        default String obstacle() {
            return "";
        }

        /** How long to wait before the next poll. */
        default Duration pause() {
            return Duration.ofMillis(250);
        }

        @Override
        default void close() {}
    }

    /** Creates a source, which may connect here. Read its position from the inlet. */
    Source create(C config, Inlet inlet) throws IOException;

    /** Whether its sources are {@link Capturing}. {@link #create} must then not connect. */
    default boolean capturesTables() {
        return false;
    }

    /**
     * The local folders that the source reads and may delete files from, so that no target is allowed to write there.
     */
    default List<Path> folders(C config) {
        return List.of();
    }

    /**
     * A source that captures tables and can load them again. Besides change records it stores <i>notices</i>: events
     * that carry {@link io.headrace.engine.record.ChangeHeader#NOTICE}, which tell a replica of loads and schema changes.
     */
    interface Capturing extends Source {
        /** Receives what a {@link #scan} reads. */
        @FunctionalInterface
        interface RowSink {
            void accept(Map<String, String> tableAttributes, Item noticeOrRow) throws IOException;
        }

        /** The stream that gets the change records. */
        String stream();

        /** Any thread may call this, also before the first poll. */
        List<TableStatus> tables();

        /** Every change that the database committed before this moment is in the journal. Any thread may call this. */
        Instant readThrough();

        /** How many bytes of log the database keeps for this source, or -1 if it keeps none for it. Any thread may call this. */
        long heldLogBytes();

        /** Stores that these tables are to be loaded again. Returns false if the engine should ask again after the next poll. */
        boolean reload(Map<String, TableStatus.Reload> tables) throws IOException;

        /**
         * Reads the tables as they are now, and stores nothing. The sink gets a notice for each table and then, with
         * {@code withRows}, its rows. The engine calls this on a source that it never polls.
         */
        void scan(Predicate<String> isWanted, boolean withRows, RowSink sink) throws IOException;
    }
}
