package io.headrace.engine.flow;

import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** What the engine gives a stage, in {@link Stage#open}. */
public interface StageContext {
    /** The server's clock. Use it rather than the system's, so that a test can move it. */
    InstantSource clock();

    /**
     * Finds or creates a counter, which {@code /metrics} shows with the labels {@code flow} and {@code stage}. All copies
     * of the stage share it, and a record that is tried again counts again.
     *
     * @param name a Prometheus metric name, such as {@code shout_words_total}
     * @param help one sentence for the operator
     */
    LongAdder counter(String name, String help);

    /**
     * Writes an event to the stream {@code events.<flow>}. The event is stored once, even if its record is tried again.
     * Call this only from {@link Stage#onRecord}, and declare it in {@link StageType#needs}, so that
     * the config check can find a cycle of flows through the events.
     */
    void event(String type, int version, Map<String, Object> fields);

    /** Finds a lane that the stage has declared in {@link StageType#lanes}. */
    Lane lane(String name);

    /** The stage's state, which it has declared in {@link StageType#state}. */
    KeyedState state();
}
