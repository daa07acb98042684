package io.headrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.core.config.Component;
import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.StageConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.core.stage.Chain;
import io.headrace.core.stage.StateDriver;
import io.headrace.core.state.Tick;
import io.headrace.engine.Limits;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.config.Settings;
import io.headrace.server.config.ConfigLoader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Runs a stage on the test's thread, through the same code as a flow, but with no server and no journal.
 *
 * <pre>{@code
 * try (StageHarness shout = StageHarness.of(new Shout(), "field: /name")) {
 *     assertThat(shout.run("{\"name\":\"ada\"}").values()).containsExactly("{\"name\":\"ADA\"}");
 *     assertThat(shout.run("{}").faultCodes()).containsExactly("NO_NAME");
 * }
 * }</pre>
 *
 * <p>Records come from the source {@code test} and the stream {@code in}. They are numbered from 1, and are received at
 * the time that {@link #clock} shows. As in a flow, one record object is reused, so a stage that keeps it sees it change.
 */
public final class StageHarness implements AutoCloseable {
    private static final String FLOW = "test";

    /**
     * A copy of a record or an event that the stage emitted. An event's type is its attribute {@code sdc.event.type}.
     *
     * @param value the record's value as JSON
     */
    public record Emitted(String value, Map<String, String> attributes) {}

    /** What became of one input record. If the stage dropped the record, every list is empty. */
    public static final class Result {
        private final List<Emitted> records = new ArrayList<>();
        private final List<RecordFault> faults = new ArrayList<>();
        private final List<Emitted> events = new ArrayList<>();
        private final List<String> outcomes = new ArrayList<>();

        private Result() {}

        public List<Emitted> records() {
            return List.copyOf(records);
        }

        /** The JSON of each emitted record. */
        public List<String> values() {
            return records.stream().map(Emitted::value).toList();
        }

        /** The faults that a flow would handle as the stage's {@code onError} says. */
        public List<RecordFault> faults() {
            return List.copyOf(faults);
        }

        public List<String> faultCodes() {
            return faults.stream().map(RecordFault::code).toList();
        }

        public List<Emitted> events() {
            return List.copyOf(events);
        }

        /** The {@link #values} and {@link #faultCodes} together, in the order in which they came. It suits a table of cases. */
        public List<String> outcomes() {
            return List.copyOf(outcomes);
        }
    }

    private final FakeClock clock = new FakeClock();
    private final Map<String, LongAdder> counters = new ConcurrentHashMap<>();
    private final FlowRecord record;
    private final Chain chain;
    private final StateDriver driver;
    private Result result = new Result();
    private long seq;

    private StageHarness(FlowConfig flow) {
        Route route = flow.route(FLOW, 1, clock.instant());
        record = new FlowRecord(route);
        chain = new Chain(flow, route, Settings.defaults(Limits.class), new Collector());
        driver = chain.driver();
    }

    /**
     * Opens a stage with a config in YAML, which is checked as a server checks it. A mistake throws the operator's message.
     *
     * @param keys the stage's keys without {@code type}, on one line with commas or on one line each. Keys that every stage
     *     has, such as {@code when}, work too. Give files by absolute paths.
     */
    public static StageHarness of(StageType<?> type, String keys) {
        String stage = keys.contains("\n")
                ? "type: " + type.name() + "\n" + keys.indent(8)
                : "{type: " + type.name() + ", " + keys + "}";
        return new StageHarness(load("\n      - " + stage, List.of(type)));
    }

    /** Opens a stage with its config record. */
    public static <C extends Record> StageHarness of(StageType<C> type, C config) {
        type.verify(config);
        StageConfig stage =
                new StageConfig(null, null, List.of(), null, null, List.of(), List.of(), new Component<>(type, config));
        return new StageHarness(Settings.with(load("[]", List.of()), "stages", List.of(stage)));
    }

    /** Opens several stages from the class path in a row, such as <code>{type: split}, {type: flatten}</code>. */
    public static StageHarness ofStages(String stages) {
        return new StageHarness(load("[" + stages + "]", List.of()));
    }

    /** The clock that the stage gets from its context. */
    public FakeClock clock() {
        return clock;
    }

    public Result run(String json) {
        return run(json, Map.of());
    }

    /** Gives the stage one record. An {@link io.headrace.engine.flow.Outage} is thrown on to the caller. */
    public Result run(String json, Map<String, String> attributes) {
        load("in", json, attributes);
        driver.begin(seq, nowMicros());
        chain.run(record);
        driver.end();
        return result;
    }

    /** Gives a stateful stage one record of a side stream. The result can hold only faults. */
    public Result runSide(String stream, String json, Map<String, String> attributes) {
        load(stream, json, attributes);
        driver.side(record, (stage, fault) -> new Collector().reject("", stage, fault));
        return result;
    }

    /** Moves the {@link #clock} while no record comes, and returns what the timers that fire then emit. */
    public Result waitFor(Duration quiet) {
        clock.advance(quiet);
        result = new Result();
        driver.tick(++seq, nowMicros(), new Tick(0, false));
        return result;
    }

    private long nowMicros() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant());
    }

    private void load(String stream, String json, Map<String, String> attributes) {
        Json.parse(json); // A server would have refused anything else, so stages do not check.
        byte[] bytes = json.strip().getBytes(UTF_8);
        record.loadJson(++seq, nowMicros(), stream, "test", bytes)
                .wrapPayload(PayloadKind.JSON, new UnsafeBuffer(bytes), 0, bytes.length);
        attributes.forEach(record.attributes()::put);
        result = new Result();
    }

    /** The total of a counter that the stage has asked its context for. */
    public long counter(String name) {
        LongAdder counter = counters.get(name);
        if (counter == null) {
            throw new AssertionError(
                    "The stage has no counter " + name + ". It has " + new TreeSet<>(counters.keySet()) + ".");
        }
        return counter.sum();
    }

    /** Closes the stage. */
    @Override
    public void close() {
        chain.close();
    }

    private static FlowConfig load(String stages, List<StageType<?>> added) {
        JvmFlags.check();
        try {
            Path file = Files.createTempFile("headrace-stage", ".yaml");
            try {
                Files.writeString(file, "flows:\n  " + FLOW + ":\n    from: in\n    stages: " + stages);
                return ConfigLoader.loadWith(file, added).flow(FLOW);
            } finally {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Emitted copy(FlowRecord emitted) {
        TextBuffer json = new TextBuffer();
        emitted.writeValue(json);
        return new Emitted(json.toString(), emitted.allAttributes());
    }

    private final class Collector implements Chain.RecordSink {
        @Override
        public void accept(FlowRecord emitted) {
            Emitted copy = copy(emitted);
            result.records.add(copy);
            result.outcomes.add(copy.value());
        }

        @Override
        public void reject(String part, StepConfig stage, RecordFault fault) {
            result.faults.add(fault);
            result.outcomes.add(fault.code());
        }

        @Override
        public void event(StepConfig stage, FlowRecord event) {
            result.events.add(copy(event));
        }

        @Override
        public InstantSource clock() {
            return clock;
        }

        @Override
        public LongAdder counter(StepConfig stage, String name, String help) {
            return counters.computeIfAbsent(name, unused -> new LongAdder());
        }

        @Override
        public boolean delivers() {
            return true;
        }
    }
}
