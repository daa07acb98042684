package io.headrace.engine.flow;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;

/**
 * Thrown by a stage when something outside has failed and the record is not at fault. The flow tries the record again.
 */
public final class Outage extends RuntimeException {
    /** Work that can only be done once the flow has closed its stages and targets, and so released their locks. */
    @FunctionalInterface
    public interface Remedy {
        void run() throws IOException;
    }

    private final transient Remedy remedy;

    private Outage(String why, Remedy remedy) {
        super(why, null, false, false);
        this.remedy = remedy;
    }

    /** The flow shows this failure in its status, and tries again after a pause. */
    public static Outage of(IOException failure) {
        return new Outage(requireNonNullElse(failure.getMessage(), failure.toString()), () -> {
            throw failure;
        });
    }

    /** The flow drops what it has not committed, runs the remedy, and starts again at once. */
    public static Outage restartAfter(Remedy remedy) {
        return new Outage("The flow must start again.", remedy);
    }

    public Remedy remedy() {
        return remedy;
    }
}
