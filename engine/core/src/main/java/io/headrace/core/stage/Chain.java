package io.headrace.core.stage;

import static java.util.Objects.requireNonNull;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.FlowLanes;
import io.headrace.core.config.StageConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.core.state.StageStates;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.Limits;
import io.headrace.engine.RecordFault;
import io.headrace.engine.config.ByteSize;
import io.headrace.engine.flow.KeyedState;
import io.headrace.engine.flow.Lane;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageContext;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run of a flow's stages, compiled for one thread. Each record goes through all of them before the next is made, which keeps order. */
public final class Chain implements AutoCloseable {
    /** Receives the stages' output. An exception thrown here is not treated as a stage's failure. */
    public interface RecordSink {
        void accept(FlowRecord record);

        /** {@code part} says which of the input's records failed. */
        void reject(String part, StepConfig stage, RecordFault fault);

        default void event(StepConfig stage, FlowRecord event) {}

        /** Called when a record passes a stage by, because of its lanes or its {@code when}. */
        default void skip(StageConfig stage, FlowRecord record) {}

        /** Called when a stage has taken a record, and has neither emitted nor rejected anything. */
        default void drop(StageConfig stage, FlowRecord record) {}

        default Stage create(StageConfig stage, Route route) {
            return stage.create(route, delivers());
        }

        /** Called for each record that a stage emits. */
        default void observe(StepConfig stage, FlowRecord record) {}

        default InstantSource clock() {
            return InstantSource.system();
        }

        /** Returns a stage's counter. The default one is not exported as a metric. */
        default LongAdder counter(StepConfig stage, String name, String help) {
            return new LongAdder();
        }

        /** Called for each record that a stateful stage emits, after {@link #observe}. */
        default void leftState(FlowRecord record) {}

        /** Whether the stateful stages have yet to see this record. If not, it is dropped before them. */
        default boolean isNewToState(FlowRecord record) {
            return true;
        }

        /** Whether the records go on to targets. If not, the stages must have no side effects. */
        default boolean delivers() {
            return false;
        }
    }

    /** Carries a sink's exception past the stages' handlers. */
    static final class SinkFailure extends RuntimeException {
        private final RuntimeException failure;

        SinkFailure(RuntimeException failure) {
            super(null, null, false, false);
            this.failure = failure;
        }
    }

    private final Link[] links;
    private final ByteSize attributeLimit;
    private final RecordSink sink;
    private final Route route;
    private final FlowLanes lanes;
    private final int firstStage;
    private final @Nullable StageStates states;
    private final ChainTally tally;
    private int running;
    private int carriedBytes;

    /** All of a flow's stages. Any state starts empty, on the heap. */
    public Chain(FlowConfig flow, Route route, Limits limits, RecordSink sink) {
        this(flow, StageRun.whole(flow), route, limits, sink, flow.isStateful() ? new StageStates(flow) : null);
    }

    /** {@code states} is null if the run has no stateful stage. */
    public Chain(
            FlowConfig flow, StageRun run, Route route, Limits limits, RecordSink sink, @Nullable StageStates states) {
        this.states = states;
        this.firstStage = run.from();
        this.lanes = new FlowLanes(flow);
        this.tally = new ChainTally(flow, run, lanes);
        this.links = IntStream.range(0, run.to() - firstStage)
                .mapToObj(i -> new Link(
                        i,
                        flow.stages().get(firstStage + i),
                        sink.create(flow.stages().get(firstStage + i), route)))
                .toArray(Link[]::new);
        this.attributeLimit = limits.attributeBytes();
        this.sink = sink;
        this.route = route;
        for (Link link : links) {
            link.stage.open(link);
        }
    }

    public void run(FlowRecord record) {
        run(record, 0);
    }

    /** Takes a result of the run before. Its attributes now hold its fields' types too, so it gets room for what it has. */
    public void resume(FlowRecord record) {
        run(record, record.ownHeaders().length());
    }

    private void run(FlowRecord record, int extraBytes) {
        carriedBytes = extraBytes;
        try {
            // A redriven record may already have passed some of these stages.
            enter(Math.min(links.length, Math.max(0, record.lastStage() + 1 - firstStage)), record);
        } catch (SinkFailure carrier) {
            throw carrier.failure;
        } finally {
            tally.switchTo(links.length);
        }
    }

    /** The stages' counts and times. Nothing is timed unless the caller tells the tally where each input begins. */
    public ChainTally tally() {
        return tally;
    }

    /** Makes what drives the stateful stages' clocks, timers and side streams. */
    public StateDriver driver() {
        List<StateDriver.DrivenStage> driven = Stream.of(links)
                .filter(link -> link.isStateful)
                .map(link -> new StateDriver.DrivenStage(firstStage + link.index, link.config, link.stage, link))
                .toList();
        return new StateDriver(route, lanes, states, driven);
    }

    /** Makes a call in which a stage may emit, and throws the sink's own exception if the sink fails. */
    static void callStage(Runnable call) {
        try {
            call.run();
        } catch (SinkFailure carrier) {
            throw carrier.failure;
        }
    }

    /** The name of the stage that last took a record. Any thread may ask, and may get a slightly stale answer. */
    public String runningStage() {
        return links.length == 0 ? "" : links[running].config.name();
    }

    @Override
    public void close() {
        for (Link link : links) {
            link.stage.close();
        }
    }

    private void enter(int index, FlowRecord record) {
        tally.switchTo(index);
        try {
            if (index == links.length) {
                sink.accept(record);
            } else {
                links[index].take(record);
            }
        } catch (RuntimeException e) {
            throw e instanceof SinkFailure ? e : new SinkFailure(e);
        }
    }

    private final class Link implements Stage.Output, StageContext {
        private final int index;
        private final StageConfig config;
        private final Gate gate;
        private final Stage stage;
        private final boolean isStateful;
        private boolean hasAnswered;

        Link(int index, StageConfig config, Stage stage) {
            this.index = index;
            this.config = config;
            this.gate = new Gate(lanes, config);
            this.stage = stage;
            this.isStateful = config.state().isPresent();
        }

        void take(FlowRecord record) {
            running = index;
            try {
                if (!gate.admits(record)) {
                    sink.skip(config, record);
                    enter(index + 1, record);
                } else if (!isStateful || sink.isNewToState(record)) {
                    tally.taken(index);
                    hasAnswered = false;
                    stage.onRecord(record, this);
                    if (!hasAnswered) {
                        sink.drop(config, record);
                    }
                }
            } catch (SinkFailure | Outage notTheRecords) {
                throw notTheRecords;
            } catch (RuntimeException | StackOverflowError e) {
                sink.reject(record.part(), config, RecordFault.of(e));
            }
        }

        @Override
        public void emit(FlowRecord record) {
            pass(record, false);
        }

        @Override
        public void emitDerived(FlowRecord record) {
            pass(record, true);
        }

        @Override
        public void reject(FlowRecord derived, RecordFault fault) {
            hasAnswered = true;
            toSink(() -> sink.reject(derived.part(), config, fault));
        }

        @Override
        public void event(FlowRecord event) {
            toSink(() -> sink.event(config, event));
        }

        @Override
        public void event(String type, int version, Map<String, Object> fields) {
            event(Events.load(
                    new FlowRecord(route),
                    new TargetContext.Event(type, version, fields),
                    route.flow(),
                    config.name(),
                    clock()));
        }

        @Override
        public InstantSource clock() {
            return sink.clock();
        }

        @Override
        public LongAdder counter(String name, String help) {
            return sink.counter(config, name, help);
        }

        @Override
        public Lane lane(String name) {
            return lanes.lane(config, name);
        }

        @Override
        public KeyedState state() {
            return requireNonNull(states, "The stage's type declares no state.").of(firstStage + index);
        }

        private void toSink(Runnable call) {
            try {
                call.run();
            } catch (RuntimeException e) {
                throw new SinkFailure(e);
            }
        }

        private void pass(FlowRecord record, boolean derived) {
            if (record.attributes().isOver(attributeLimit.bytes() + carriedBytes)) {
                throw new RecordFault(
                        ErrorCode.ATTRIBUTES_TOO_LARGE.name(),
                        "The record's attributes are over limits.attributeBytes (" + attributeLimit
                                + "). Set less, or raise the limit.");
            }
            hasAnswered = true;
            record.pass(firstStage + index, derived);
            tally.emitted(index, record.lanes());
            sink.observe(config, record);
            if (isStateful) {
                sink.leftState(record);
            }
            enter(index + 1, record);
            tally.switchTo(index);
            running = index;
        }
    }
}
