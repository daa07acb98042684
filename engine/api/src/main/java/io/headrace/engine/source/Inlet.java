package io.headrace.engine.source;

import io.headrace.engine.Limits;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Disk;
import io.headrace.engine.io.StoredDocument;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** A source's door to the journal. What is added is stored together with a named position, or not at all. For one thread. */
public interface Inlet {
    String id();

    Limits limits();

    Disk disk();

    /** The server's data folder, below which it may keep files of its own. */
    Path dataFolder();

    /** Whether the server is stopping, so that a long read should commit and return. */
    boolean isStopping();

    /** The names of its stored positions. */
    List<String> names();

    @Nullable
    StoredDocument position(String name);

    /** Adds a record, or for a bad one an error record that names {@code place}. {@code shared} is compared by identity. */
    void add(String stream, Map<String, String> shared, Item item, String place);

    void addEvent(String type, int version, Map<String, Object> fields);

    /** Whether enough has been added for a commit. */
    boolean isFull();

    /** Returns once all is on disk. The name is short ASCII. */
    void commit(String name, Map<String, Object> position) throws IOException;

    /** Drops what has been added since the last commit. */
    void discard();

    void forget(String name) throws IOException;

    /** Adds one to a counter of this source's. */
    default void count(String metric, String help) {
        counter(metric, help).increment();
    }

    /** A counter of this source's, which shows as 0 from the first call on. */
    LongAdder counter(String metric, String help);

    /** Tells the operator, in the log and in the source's status. An empty message clears that. */
    void warn(String message);
}
