package io.headrace.core.stage;

import static java.util.Objects.requireNonNull;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.StageConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.engine.Limits;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.Members;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import io.headrace.kit.config.Settings;
import io.headrace.kit.json.JsonSpan;
import io.headrace.kit.record.TableAttributes;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Works out what a flow's stages made of a row before it changed, so that a replica can find that row. It runs dry
 * copies of the stages, whose results go to replicas alone. For one thread.
 */
public final class FormerRows implements Chain.RecordSink, AutoCloseable {
    private static final AttributeName TYPES = new AttributeName(TableAttributes.TYPES);

    private final Chain all;
    private final Chain unselective;
    private final String conditions;
    private final FlowRecord former;
    private final Fields old = new Fields();
    private final TextBuffer row = new TextBuffer();
    private final Value scratch = new Value();
    private final BiConsumer<FlowRecord, Target.Replica.Match> out;

    private Target.Replica.Match match = Target.Replica.Match.PASSED;

    public FormerRows(FlowConfig flow, Route route, Limits limits, BiConsumer<FlowRecord, Target.Replica.Match> out) {
        Map<StageConfig, String> selections = Selections.byRow(flow.stages());
        List<StageConfig> others = flow.stages().stream()
                .map(stage -> selections.containsKey(stage) ? EveryLane.inPlaceOf(stage) : stage)
                .toList();
        this.all = new Chain(flow, route, limits, this);
        this.unselective =
                selections.isEmpty() ? all : new Chain(Settings.with(flow, "stages", others), route, limits, this);
        this.conditions = String.join(" ", selections.values())
                + flow.targets().stream()
                        .map(target -> Selections.byRow(flow, target))
                        .collect(Collectors.joining(" "));
        this.former = new FlowRecord(route);
        this.out = out;
    }

    /** Gives out the former rows of an update, a delete or a truncate. {@code input} is not changed. */
    public void ofChange(FlowRecord input) {
        Operation operation = input.attributes().isChange() ? Operation.of(input, scratch) : Operation.INSERT;
        if (operation == Operation.INSERT || operation == Operation.LOAD) {
            return;
        }
        boolean hasOld = operation == Operation.UPDATE && input.attributes().before(old);
        if (!hasOld && conditions.isBlank()) {
            return; // The change itself finds its row.
        }
        Set<String> columns = columns(input);
        Set<String> missing = new HashSet<>(columns);
        missing.removeAll(names(input.fields()));
        boolean isWhole = operation != Operation.TRUNCATE
                && !columns.isEmpty()
                && (operation == Operation.DELETE
                        ? missing.isEmpty()
                        : hasOld && names(old).containsAll(columns));
        if (operation == Operation.UPDATE && Selections.needsUnsent(conditions, missing)) {
            run(unselective, Target.Replica.Match.UNKNOWN, load(input, hasOld));
        } else if (isWhole) {
            run(all, Target.Replica.Match.PASSED, load(input, hasOld));
        } else {
            run(unselective, Target.Replica.Match.POSSIBLE, load(input, hasOld));
        }
    }

    /** Gives out what becomes of a delete in a notice's table, with every column null. */
    public void ofNotice(FlowRecord notice) {
        row.clear().append('{');
        columns(notice)
                .forEach(
                        column -> JsonText.quote(column, Trees.separate(row, 1)).append(":null"));
        former.load(notice)
                .identify(notice.seq(), notice.receivedAt().micros(), requireNonNull(streamOf(notice)), notice.source())
                .wrapPayload(PayloadKind.JSON, row.append('}').view(), 0, row.length());
        former.attributes().put(ChangeHeader.Q_H_OPERATION.storedName(), Operation.DELETE.name());
        former.attributes().put(Operation.ATTRIBUTE.toString(), Operation.DELETE.code());
        run(unselective, Target.Replica.Match.POSSIBLE, former);
    }

    /** The name of the stage that last took a row. Any thread may ask. */
    public String runningStage() {
        return (match == Target.Replica.Match.PASSED ? all : unselective).runningStage();
    }

    /** The stream whose table a notice concerns, or null if the record is no notice. */
    public static @Nullable String streamOf(RecordView record) {
        return record.stream().startsWith("events.") && record.stream().equals(Names.eventStream(record.source()))
                ? record.ownHeaders().get(ChangeHeader.NOTICE)
                : null;
    }

    @Override
    public void accept(FlowRecord result) {
        out.accept(result, match);
    }

    /** A row that fails in a stage never reached the replica. */
    @Override
    public void reject(String part, StepConfig stage, RecordFault fault) {}

    @Override
    @SuppressWarnings("ReferenceEquality") // The two are one object if the flow selects no rows.
    public void close() {
        all.close();
        if (unselective != all) {
            unselective.close();
        }
    }

    private void run(Chain chain, Target.Replica.Match how, FlowRecord record) {
        match = how;
        chain.run(record);
    }

    /** The old row, in which the new values stand in for any that the source left out. */
    private FlowRecord load(FlowRecord input, boolean hasOld) {
        former.load(input).trace(input.position(), "", 0);
        if (hasOld) {
            JsonSpan.of(old.json().toString())
                    .forEachMember((column, value) ->
                            former.fields().setJson(FieldPath.ROOT.child(column), value.write(row.clear())));
        }
        return former;
    }

    private static Set<String> columns(FlowRecord record) {
        String types = record.attribute(TYPES, new Value()).string();
        Set<String> columns = new LinkedHashSet<>();
        try {
            columns.addAll(Documents.read(types.isEmpty() ? "{}" : types).keySet());
        } catch (IOException notFromCapture) {
            // The target reports the attribute.
        }
        return columns;
    }

    private static Set<String> names(Fields row) {
        Set<String> names = new HashSet<>();
        if (row.json().array()[0] == '{') {
            for (Members member = new Members().wrap(row.json().array(), 0); member.next(); ) {
                names.add(member.key());
            }
        }
        return names;
    }
}
