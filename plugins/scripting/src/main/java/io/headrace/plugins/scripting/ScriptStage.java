package io.headrace.plugins.scripting;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.KeyedState;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageContext;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.Handover;
import io.headrace.kit.config.Durations;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands each record to a script on a {@link Leash}, as a batch of one, so that results never depend on how records were batched. */
final class ScriptStage implements Stage.Stateful {
    private static final Logger LOG = LoggerFactory.getLogger(ScriptStage.class);

    /** Engines take seconds to start on a busy machine, which is not the script's doing. */
    private static final Duration ENGINE_START = Duration.ofMinutes(10);

    /** Shorter than the runner waits for its threads. */
    private static final Duration LONGEST_DESTROY = Duration.ofSeconds(5);

    /** The script's copy of a record this large takes megabytes, so it is let go at once rather than at the next record. */
    private static final int LARGE_BYTES = 32 << 10;

    private record LoadedScripts(StageSdc sdc, Scripts scripts) {}

    private final Language language;
    private final ScriptStageType.Config config;
    private final Route route;
    private final boolean isPreview;
    private final FlowRecord made;
    private Leash leash;
    private @Nullable KeyedState state;
    private @Nullable LoadedScripts session;

    ScriptStage(Language language, ScriptStageType.Config config, Route route, boolean isPreview) {
        this.language = language;
        this.config = config;
        this.route = route;
        this.isPreview = isPreview;
        this.made = new FlowRecord(route);
        this.leash = new Leash(route.flow());
    }

    @Override
    public void open(StageContext context) {
        state = config.storeVersion() == null ? null : context.state();
    }

    @Override
    public void onRecord(FlowRecord record, Output out) {
        take(record, null, out);
    }

    @Override
    public void onTimer(TextBuffer key, long micros, FlowRecord cause, Output out) {
        take(cause, new ScriptStore.ScriptTimer(key.toString(), Math.floorDiv(micros, 1000)), out);
    }

    private void take(FlowRecord record, ScriptStore.@Nullable ScriptTimer timer, Output out) {
        LoadedScripts running = session == null ? load() : session;
        StageSdc sdc = running.sdc();
        int earlierEvents = sdc.events.size();
        boolean isLarge = record.payloadLength() > LARGE_BYTES;
        ScriptRecord shown = new ScriptRecord(record);
        boolean hasSucceeded = false;
        sdc.store.begin(state);
        try {
            run(
                    Handover.of(() -> {
                        sdc.show(shown);
                        sdc.timer = timer;
                        (timer == null
                                        ? running.scripts().main()
                                        : running.scripts().onTimer())
                                .run();
                        return true;
                    }),
                    config.timeout());
            hasSucceeded = true;
        } catch (ScriptFault fault) {
            sdc.events.subList(earlierEvents, sdc.events.size()).clear();
            throw config.mode() == ScriptStageType.ProcessingMode.RECORD
                    ? new RecordFault("SCRIPTING_05", fault.getMessage())
                    : new RecordFault("SCRIPTING_06", fault.getMessage()).stopping();
        } finally {
            sdc.store.end(hasSucceeded);
        }
        List<WrittenRecord> events = List.copyOf(sdc.events);
        sdc.events.clear();
        for (WrittenRecord event : events) {
            made.loadJson(
                    record.seq(),
                    record.receivedAt().micros(),
                    Names.eventStream(route.flow()),
                    route.flow(),
                    "{}".getBytes(UTF_8));
            event.applyTo(made, made.fields());
            out.event(made);
        }
        emit(sdc.written, record, out);
        if (isLarge) {
            made.release();
            run(Executors.callable(sdc::forget, true), config.timeout());
        }
    }

    @Override
    public void close() {
        LoadedScripts running = session;
        boolean wasInterrupted = Thread.interrupted();
        try {
            if (running != null) {
                running.sdc().stopped = true;
                run(
                        Executors.callable(running.scripts().destroy(), true),
                        Collections.min(List.of(config.timeout(), LONGEST_DESTROY)));
            }
        } catch (ScriptFault | RecordFault | Outage e) {
            LOG.error(
                    "Flow '{}': SCRIPTING_09 - its scripts did not end cleanly. They get at most 5s at a stop. {}",
                    route.flow(),
                    e.getMessage());
        } finally {
            leash.close();
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private LoadedScripts load() {
        try {
            LoadedScripts opened = run(
                    () -> {
                        StageSdc sdc = new StageSdc(language, config.program(), route.flow(), isPreview);
                        sdc.bind();
                        return new LoadedScripts(sdc, Scripts.compile(config, sdc.interpreter));
                    },
                    ENGINE_START);
            run(Executors.callable(opened.scripts().init(), true), config.timeout());
            session = opened;
            return opened;
        } catch (ScriptFault | RecordFault | IllegalArgumentException e) {
            // No record is to blame, and what an init script needs may come back.
            throw Outage.of(new IOException("SCRIPTING_08 - " + e.getMessage(), e));
        }
    }

    /** One result takes the record's own place. Several are parts of it, as after a split. */
    private void emit(List<WrittenRecord> results, FlowRecord record, Output out) {
        for (int i = 0; i < results.size(); i++) {
            WrittenRecord result = results.get(i);
            boolean isAlone = results.size() == 1;
            Fields fields = isAlone ? record.fields() : made.derive(record, i);
            if (result.error != null) {
                out.reject(isAlone ? record : made, new RecordFault("SCRIPTING_04", result.error));
            } else if (isAlone) {
                result.applyTo(record, fields);
                out.emit(record);
            } else {
                result.applyTo(made, fields);
                out.emitDerived(made);
            }
        }
    }

    private <T> T run(Callable<T> task, Duration timeout) {
        Future<T> running = leash.start(task);
        try {
            try {
                return Leash.await(running, timeout);
            } catch (TimeoutException e) {
                Leash stuck = leash;
                session = null;
                leash = new Leash(route.flow());
                throw new RecordFault(
                                "SCRIPT_TIMEOUT",
                                "The script took longer than its timeout of " + Durations.format(timeout) + ". "
                                        + stuck.pull(running) + " If it needs longer, raise timeout.")
                        .stopping();
            }
        } catch (InterruptedException e) {
            Optional.ofNullable(session).ifPresent(open -> open.sdc().stopped = true);
            Thread.currentThread().interrupt();
            throw Outage.of(new InterruptedIOException());
        }
    }
}
