package io.headrace.bench;

import io.headrace.kit.config.Address;
import java.io.Closeable;
import java.io.IOException;
import java.util.OptionalLong;

/** A server under measurement. */
public abstract class Subject implements Closeable {
    public final String name;
    public final Address address;

    protected Subject(String name, Address address) {
        this.name = name;
        this.address = address;
    }

    public abstract Dialogue dialogue(String stream, Workload work, int connection);

    /** Readies the stream, and notes where the next run's records will start. */
    public void mark(String stream) throws IOException {}

    /** Waits until a run's records can be read back. */
    public void settle(Run.RunResult run) throws IOException {}

    /** Hands over each record of the stream since the mark, in stored order. */
    public abstract void readBack(String stream, LossCheck check) throws IOException;

    /** Frees the disk that a checked run took, where the data is the benchmark's own. */
    public abstract void discard(String stream) throws IOException;

    /** The heap that the server has allocated so far, if the server reports that. */
    public OptionalLong allocatedBytes() throws IOException {
        return OptionalLong.empty();
    }
}
