package io.headrace.engine.source;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * A kind of source that fetches records itself.
 *
 * @param <C> its config record
 */
public interface PollingType<C> extends SourceType<C> {
    /** One thread calls it. After any exception it is dropped, and another goes on from what is stored. */
    interface Source extends AutoCloseable {
        /** Takes in what there is now. Returns whether more is on its way, so that a run that is to end should ask again. */
        boolean poll() throws IOException;

        /** False while it has only looked around, so that an earlier failure is not yet taken to be over. */
        default boolean hasTried() {
            return true;
        }

        /** Why it cannot go on for now, although it keeps its connection and is to be polled again. Otherwise no text. */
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

    Source create(C config, Inlet inlet) throws IOException;

    /** The folders that it reads, and may remove files from. */
    default List<Path> folders(C config) {
        return List.of();
    }
}
