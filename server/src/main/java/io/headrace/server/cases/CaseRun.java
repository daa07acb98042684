package io.headrace.server.cases;

import static java.util.Objects.requireNonNull;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.OnError;
import io.headrace.core.config.StageConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.core.config.TargetConfig;
import io.headrace.core.replay.RecordPrinter;
import io.headrace.core.stage.Chain;
import io.headrace.core.stage.DryTargets;
import io.headrace.core.stage.StateDriver;
import io.headrace.core.state.Tick;
import io.headrace.engine.Limits;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.JournalTime;
import io.headrace.engine.record.Route;
import io.headrace.kit.Suggestions;
import io.headrace.kit.json.JsonSpan;
import io.headrace.server.config.FlowCase;
import io.headrace.server.config.ServerConfig;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Runs one case's inputs through a flow, and gathers what each target would get, as JSON in the shape of a case's expectations. */
final class CaseRun implements Chain.RecordSink, DryTargets.Outcomes {
    final Map<String, List<JsonSpan>> delivered = new LinkedHashMap<>();
    final List<JsonSpan> errors = new ArrayList<>();
    final List<JsonSpan> events = new ArrayList<>();

    private final String id;
    private final FlowConfig flow;
    private final FlowCase given;
    private final DryTargets targets;
    private Instant now = CaseInputs.START;
    private FlowRecord inHand = new FlowRecord(Route.NONE);
    private int inputNumber;
    private boolean hasStopped;

    private CaseRun(String id, FlowConfig flow, FlowCase given) {
        this.id = id;
        this.flow = flow;
        this.given = given;
        this.targets = new DryTargets(flow);
        flow.targets().forEach(target -> delivered.put(target.name(), new ArrayList<>()));
    }

    /** Throws a {@link CaseMistake} if the case does not fit the flow. */
    static CaseRun of(ServerConfig config, FlowCase given) throws IOException {
        if (given.flow() == null && config.flows().size() != 1) {
            throw new CaseMistake(
                    "",
                    "the case names no flow. Add 'flow', with one of "
                            + String.join(", ", config.flows().keySet()) + ".");
        }
        String id = given.flow() != null
                ? given.flow()
                : config.flows().keySet().iterator().next();
        requireKnown(List.of(id), config.flows().keySet(), "flow", name -> "flow");
        FlowConfig flow = config.flow(id);
        CaseRun run = new CaseRun(id, flow, given);
        requireKnown(given.expect().keySet(), run.delivered.keySet(), "target", name -> "expect." + name);
        requireKnown(
                given.lookups().keySet(),
                flow.stages().stream().map(StepConfig::name).toList(),
                "stage",
                name -> "lookups." + name);
        run.runInputs(config.limits());
        return run;
    }

    private static void requireKnown(
            Collection<String> names, Collection<String> known, String kind, UnaryOperator<String> key) {
        names.stream().filter(name -> !known.contains(name)).findFirst().ifPresent(name -> {
            throw new CaseMistake(
                    key.apply(name),
                    "there is no " + kind + " " + Names.quote(name) + ". "
                            + (known.isEmpty() ? "Remove it." : Suggestions.advice(name, known)));
        });
    }

    private void runInputs(Limits limits) throws IOException {
        List<Instant> times = CaseInputs.times(given.input());
        now = times.get(0);
        Route route = flow.route(id, 1, now).inTest();
        try (Chain chain = new Chain(flow, route, limits, this)) {
            StateDriver driver = chain.driver();
            try {
                for (FlowCase.Input input : given.input()) {
                    if (hasStopped) {
                        return;
                    }
                    now = times.get(inputNumber++);
                    if (input.value() == null) {
                        driver.tick(inputNumber, JournalTime.micros(now), new Tick(0, false));
                    } else {
                        run(input, route, limits, chain, driver);
                    }
                }
                if (!hasStopped) {
                    driver.closeWindows();
                }
            } catch (Outage outage) {
                String stage = chain.runningStage();
                throw new CaseMistake(inputKey(), "stage '" + stage + "' cannot go on: " + outage.getMessage());
            } catch (StateDriver.TimerFailure failure) {
                throw new CaseMistake(inputKey(), String.valueOf(failure.getMessage()));
            }
        }
    }

    /** The place in the case of the input that is being run. */
    private String inputKey() {
        return "input[" + (inputNumber - 1) + "]";
    }

    private void run(FlowCase.Input input, Route route, Limits limits, Chain chain, StateDriver driver)
            throws IOException {
        String key = inputKey();
        String stream = CaseInputs.streamOf(input, id, flow);
        boolean isRead = flow.from().cluster() != null || flow.reads(stream, id);
        if (!isRead && !flow.sideStreams().contains(stream)) {
            throw new CaseMistake(
                    key + ".stream",
                    "the flow " + Names.quote(id) + " does not read the stream " + Names.quote(stream)
                            + ". Name a stream that its 'from' has.");
        }
        FlowRecord received = CaseInputs.record(input, route, limits, key)
                .identify(inputNumber, JournalTime.micros(now), stream, input.source());
        inHand = received;
        if (isRead) {
            driver.begin(inputNumber, JournalTime.micros(now));
            chain.run(new FlowRecord(route).load(received));
            driver.end();
        }
        driver.side(new FlowRecord(route).load(received), (stage, fault) -> reject("", stage, fault));
    }

    @Override
    public Stage create(StageConfig stage, Route route) {
        JsonSpan data = given.lookups().get(stage.name());
        Map<String, String> lookups = new HashMap<>();
        if (data != null && !data.isMap()) {
            throw new CaseMistake(
                    "lookups." + stage.name(), "expected answers by key. Write them like {42: {name: Ada}}.");
        }
        Optional.ofNullable(data)
                .ifPresent(answers -> answers.forEachMember((key, answer) -> lookups.put(key, answer.source())));
        Optional<Stage> offline = stage.createOffline(route, data == null ? null : lookups);
        if (offline.isEmpty() && data != null) {
            throw new CaseMistake("lookups." + stage.name(), "this stage looks nothing up. Remove its lookup data.");
        }
        return offline.orElseGet(() -> stage.create(route, false));
    }

    @Override
    public InstantSource clock() {
        return () -> now;
    }

    @Override
    public void accept(FlowRecord record) {
        if (!hasStopped) {
            targets.offer(record, this);
        }
    }

    @Override
    public void taken(TargetConfig target, FlowRecord record, Map<String, Object> destination) {
        requireNonNull(delivered.get(target.name())).add(describe(record, destination));
    }

    @Override
    public void event(StepConfig stage, FlowRecord event) {
        events.add(describe(
                event,
                Documents.object(
                        "step", stage.name(), "type", event.allAttributes().getOrDefault("sdc.event.type", ""))));
    }

    @Override
    public void refused(TargetConfig target, FlowRecord record, RecordFault fault) {
        fail(target, fault, record);
    }

    @Override
    public void reject(String part, StepConfig step, RecordFault fault) {
        fail(step, fault, inHand);
    }

    private void fail(StepConfig step, RecordFault fault, FlowRecord failed) {
        OnError outcome = targets.outcomeOf(step, fault, failed);
        hasStopped |= outcome == OnError.STOP;
        if (outcome != OnError.DISCARD) {
            errors.add(JsonSpan.of(Documents.write(Documents.object(
                    "input",
                    inputNumber,
                    "step",
                    step.name(),
                    "code",
                    fault.code(),
                    "stops",
                    outcome == OnError.STOP,
                    "message",
                    fault.getMessage()))));
        }
    }

    private static JsonSpan describe(FlowRecord record, Map<String, Object> facts) {
        JsonSpan printed = RecordPrinter.asJson(record);
        JsonObject described = new JsonObject().put("value", printed.get("value"));
        JsonSpan.of(Documents.write(facts)).forEachMember(described::put);
        for (String part : Differences.BY_NAME) {
            described.put(part, printed.get(part).isNull() ? JsonSpan.of("{}") : printed.get(part));
        }
        return described.json();
    }
}
