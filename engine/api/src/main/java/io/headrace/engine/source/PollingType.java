package io.headrace.engine.source;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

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

    /**
     * The local folders that the source reads and may delete files from, so that no target is allowed to write there.
     */
    default List<Path> folders(C config) {
        return List.of();
    }
}
