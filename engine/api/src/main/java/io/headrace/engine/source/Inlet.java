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

/**
 * A source's way into the journal, for the source's own thread. A source adds records and then commits them with its
 * position. The journal stores both or neither, so a source that resumes from its position delivers exactly once.
 */
public interface Inlet {
    /** The source's id in the config, which is also the usual name of its stream. */
    String id();

    /** The server's limits. */
    Limits limits();

    /** Durable file operations. */
    Disk disk();

    /** The server's data folder. A source may keep files of its own below it. */
    Path dataFolder();

    /** Whether the server is stopping, so that a long read should commit and return. */
    boolean isStopping();

    /** The names of the source's stored positions. A source may have one for each file, table or partition. */
    List<String> names();

    /** The position that was last committed under this name, or null if there is none. */
    @Nullable
    StoredDocument position(String name);

    /**
     * Adds a record that a {@link io.headrace.engine.format.Decoder} has read, or an error record if the item has a
     * fault. The item's JSON is not checked again.
     *
     * @param shared attributes that many records have. Passing the same map object again is cheaper.
     * @param place names the input in an error record
     */
    void add(String stream, Map<String, String> shared, Item item, String place);

    /**
     * Adds the JSON in a message: one record for each value, or one error record with the whole message if it is not
     * valid. A blank message becomes the record <code>{}</code>, which keeps its attributes.
     *
     * @param place names the message in an error record, such as {@code message 42 of orders}
     */
    void addJson(String stream, byte[] message, Map<String, String> attributes, String place) throws IOException;

    /** Adds an event, which goes to the stream {@code events.<source>}. */
    void addEvent(String type, int version, Map<String, Object> fields);

    /** Whether so much has been added that the source should commit now. */
    boolean isFull();

    /**
     * Stores what has been added together with a position, and returns once both are on disk. It throws if the disk is
     * full. Let that exception pass, and confirm nothing to the other side.
     *
     * @param name a short ASCII name for the position
     * @param position strings, whole numbers, booleans, and lists and maps of those, under any key but {@code version}
     */
    void commit(String name, Map<String, Object> position) throws IOException;

    /**
     * Like {@link #commit}, but returns once the previous commit is on disk, so that the source can read on during this
     * one's sync. Confirm this commit to the other side only after the next commit or {@link #awaitCommit} has returned.
     * If that call throws, this commit's records are gone, so let the exception end the source.
     */
    void commitAhead(String name, Map<String, Object> position) throws IOException;

    /** Returns once the last commit is on disk, and throws if the journal has refused it. */
    void awaitCommit() throws IOException;

    /** Drops what has been added since the last commit. */
    void discard();

    /** Removes a stored position. */
    void forget(String name) throws IOException;

    /** Adds one to a {@link #counter}. */
    default void count(String metric, String help) {
        counter(metric, help).increment();
    }

    /** Finds or creates a counter, which {@code /metrics} shows with the label {@code source}. */
    LongAdder counter(String metric, String help);

    /** Shows a warning in the log and in the source's status. An empty message clears the warning. */
    void warn(String message);
}
