package io.headrace.engine.flow;

import io.headrace.engine.io.Disk;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.TableStatus;
import io.headrace.engine.value.TextBuffer;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the engine gives a target: its names, a place in the journal for its position, and ways to reach the operator. */
public interface TargetContext {
    /** Something that happened, which becomes a record in the stream {@code events.<flow>}. */
    record Event(String type, int version, Map<String, Object> fields) {}

    /**
     * Bytes by key, on disk, for what a target can work out again from its output. A crash may lose recent writes. For one
     * thread at a time.
     */
    interface Store extends Closeable {
        /** Appends the key's value to {@code value}, and returns whether there is one. */
        boolean get(TextBuffer key, TextBuffer value);

        void put(TextBuffer key, TextBuffer value);

        void remove(TextBuffer key);

        /** Removes the entries from one key up to another, which is left out. Keys are in the order of their unsigned bytes. */
        void removeRange(byte[] from, byte[] to) throws IOException;

        /** Ensures that no crash keeps a later write and loses an earlier one. */
        void barrier();
    }

    /** The ids that the flow has had, oldest first. The first never changes, so use it as the key of anything stored. */
    List<String> flowIds();

    /** The flow's id in the config. */
    default String flowId() {
        return flowIds().get(flowIds().size() - 1);
    }

    /** The target's id within its flow. */
    String id();

    /** The journal's id, which tells this server's records from those of any other. */
    String journalId();

    /** Durable file operations. Tests replace them to simulate crashes. */
    Disk disk();

    /** The server's data folder. A target may keep files of its own below it. */
    Path dataFolder();

    /** A folder that belongs to this target alone. It may not exist yet, and a backup leaves it out. */
    Path cacheFolder();

    /** Opens the target's store, which is in its {@link #cacheFolder}. The target must close it. */
    Store openStore() throws IOException;

    /** Whether a position lies in this journal's history. One from before a wipe or a restore may not. */
    boolean holds(Progress position) throws IOException;

    /** The oldest sequence that the journal still has. No rewind goes back further. */
    long firstKeptSeq();

    /** The position last given to {@link #commit}, or null if there has been none. */
    @Nullable
    Progress committed();

    /** Stores the target's position in the journal, for a target that cannot store it with its output. */
    void commit(Progress through) throws IOException;

    /** Stores events. A repeated call with the same token stores nothing twice, so recovery may repeat it. */
    void publish(String token, List<Event> events) throws IOException;

    /** The document last given to {@link #note}, or null if there has been none. */
    @Nullable
    StoredDocument noted();

    /** Stores a small document that the target needs again after a crash. */
    void note(Map<String, Object> document) throws IOException;

    /** Waits before a retry, and shows the reason in the flow's status. It throws if the flow is stopped meanwhile. */
    void waitToRetry(Duration pause, String why) throws IOException;

    /** Shows a warning in the log and in the flow's status. */
    void warn(String message);

    /** Whether this source captures tables itself, so that its records come with notices. */
    boolean isCapturing(String source);

    /** Shows the state of a {@link Target.Replica}'s tables in the status. */
    void report(List<TableStatus> tables);

    /** Has a capturing source load a table again. The request is on disk when this returns. */
    void requestReload(String source, String table) throws IOException;
}
