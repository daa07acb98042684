package io.headrace.importer.draft;

import io.headrace.engine.Names;
import io.headrace.engine.value.FieldPath;
import io.headrace.importer.export.ExportedStage;
import io.headrace.importer.export.Pipeline;
import io.headrace.kit.expression.Subject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The translation of one StreamSets stage: the steps that replace it, and what the user must be told about it. */
public final class Draft {
    /**
     * What the drafts of one pipeline share.
     *
     * @param topIds the ids of sources and flows, which all pipelines of a file share
     * @param tuning the names of the settings that were left out because they only tune
     */
    public record Shared(
            Pipeline pipeline,
            Parameters parameters,
            Secrets secrets,
            Ids topIds,
            Ids stepIds,
            Ids laneIds,
            Set<String> tuning) {}

    private static final Pattern FIELD_OBJECT =
            Pattern.compile("f:(parent|getSiblingWithName)\\([^)]*\\)\\.(value|type|get\\w+)");

    private static final Pattern POSITION = Pattern.compile("(^|record:\\w+\\(\\s*)['\"]/?\\[\\d+]");

    private final ExportedStage stage;
    private final Shared shared;
    private final Options options;
    private final Remarks remarks = new Remarks();
    private final List<Step> steps = new ArrayList<>();
    private final Map<String, String> lanes = new LinkedHashMap<>();
    private boolean isLabelUsed;

    public Draft(ExportedStage stage, Shared shared) {
        this.stage = stage;
        this.shared = shared;
        this.options = new Options(stage.settings(), this);
    }

    public ExportedStage stage() {
        return stage;
    }

    public Pipeline pipeline() {
        return shared.pipeline();
    }

    public Options options() {
        return options;
    }

    public Remarks remarks() {
        return remarks;
    }

    public List<Step> steps() {
        return steps;
    }

    public List<Step> steps(Step.Role role) {
        return steps.stream().filter(step -> step.role() == role).toList();
    }

    /** Headrace's lanes, by the StreamSets lane for which each stands. Empty unless the stage routes. */
    public Map<String, String> lanes() {
        return lanes;
    }

    public Step addSource(@Nullable String type) {
        isLabelUsed = true;
        return add(new Step(Step.Role.SOURCE, shared.topIds().claim(stage.label()), type));
    }

    /** Adds a stage. The first stage of a processor has the label as its id, and any other adds its type. */
    public Step addStage(@Nullable String type) {
        boolean takesLabel = !isLabelUsed && !stage.outputLanes().isEmpty();
        isLabelUsed |= takesLabel;
        boolean repeatsFirst =
                !steps.isEmpty() && Objects.equals(type, steps.get(0).keys().get("type"));
        String label = takesLabel || repeatsFirst ? stage.label() : stage.label() + " " + type;
        return add(new Step(Step.Role.STAGE, shared.stepIds().claim(label), type));
    }

    public Step addTarget(@Nullable String type) {
        return add(new Step(Step.Role.TARGET, shared.stepIds().claim(stage.label()), type));
    }

    /** Names the lane for one of the stage's outputs, after the first stage that reads it. */
    public String lane(String outputLane) {
        return lanes.computeIfAbsent(
                outputLane,
                unused -> newLane(pipeline().readersOf(outputLane).stream()
                        .map(ExportedStage::label)
                        .findFirst()
                        .orElse("unread")));
    }

    public String newLane(String label) {
        return shared.laneIds().claim(label);
    }

    public void note(String difference) {
        remarks.note(difference);
    }

    public void undecided(String causeAndWay) {
        remarks.undecided(causeAndWay);
    }

    /** Reports a setting without a counterpart. The value is shown only if it is a switch or a choice from a list. */
    public void lacks(String setting, String value) {
        boolean isShown = value.matches("true|[A-Z][A-Z_]*(\\d{1,3}[A-Z_]*){0,2}") && !Secrets.isSecretName(setting);
        undecided("The setting " + setting + (isShown ? " is " + value + ", which" : "") + " has no counterpart. "
                + UnreadSettings.nearestWay(setting));
    }

    /** Carries over text that is evaluated for each record. */
    public String expression(String text) {
        return expression(text, Subject.RECORD);
    }

    /** Carries over an expression that may use the functions of a subject, such as {@code f:name()}. */
    public String expression(String text, Subject subject) {
        if (FIELD_OBJECT.matcher(text).find()) {
            undecided(
                    "f:parent and f:getSiblingWithName give values here, and not field objects. Remove .value after them.");
        }
        checkPosition(text);
        return carry(text, subject, true);
    }

    /** Carries over text that is evaluated once. */
    public String constant(String text) {
        return carry(text, Subject.RECORD, false);
    }

    public String secret(String name, String text) {
        return shared.parameters()
                .rewriteSecret(text, stage.label() + " " + name.replaceAll("([a-z])([A-Z])", "$1 $2"));
    }

    /** Carries over a field path or pattern. */
    public String path(String text) {
        String path = text.strip();
        checkPosition("'" + path);
        if (path.contains("[${")) {
            undecided("The path " + Names.quote(path) + " has a condition. Use a map stage with 'where'.");
        } else if (path.contains("${")) {
            return constant(path);
        } else {
            try {
                FieldPath.parse(path);
            } catch (IllegalArgumentException e) {
                undecided(String.valueOf(e.getMessage()));
            }
        }
        return path;
    }

    /** Writes the values of parameters into text, where a reference to them would not work. */
    public String fill(String text, Predicate<String> isWanted) {
        String filled = shared.parameters().fill(text, isWanted);
        if (!filled.equals(text)) {
            note(
                    "The values of parameters were written into the stage's text, since Headrace cannot insert them there.");
        }
        return filled;
    }

    /** Carries over text that StreamSets evaluates once and Headrace does not. {@code ${OFFSET}} stays. */
    public String evaluated(String text) {
        String filled = verbatim(fill(text, value -> true));
        if (Parameters.EXPRESSION.matcher(filled.replace("${OFFSET}", "")).find()) {
            undecided("The stage's text has a ${...} that Headrace does not evaluate there. Write its value out.");
        }
        return filled;
    }

    /** Carries over a script. Its lines end in line feeds, as those of a YAML block do. */
    public String script(String text) {
        return verbatim(text.replace("\r\n", "\n"));
    }

    /** Carries over text in which Headrace evaluates nothing. */
    public String verbatim(String text) {
        String concealed = shared.secrets().conceal(text);
        if (!concealed.equals(text)) {
            undecided("A credential in the stage's text was replaced by <removed>. Pass it in from the environment.");
        }
        return concealed;
    }

    /** The text with the values of its parameters, for a decision that the importer must take. Never print it. */
    public String resolve(String text) {
        return shared.parameters().resolve(text);
    }

    /** Whether text that was carried over reads the record or its time. */
    public boolean needsRecord(String carried) {
        try {
            return shared.parameters().parse(carried, Subject.RECORD).needsRecord();
        } catch (IllegalArgumentException alreadyReported) {
            return true;
        }
    }

    /** Reports the settings that the mapping has not read. */
    public void reportUnread() {
        options.reportUnread(shared.tuning());
    }

    /** StreamSets can address the columns of a row by position. In Headrace, a row is a plain map. */
    private void checkPosition(String text) {
        if (POSITION.matcher(text).find()) {
            undecided(
                    "A path such as [0] finds a field only if the record is a list, and a row is a map here. Use the column's name.");
        }
    }

    private Step add(Step step) {
        steps.add(step);
        return step;
    }

    private String carry(String text, Subject subject, boolean mayReadRecord) {
        String carried = verbatim(shared.parameters().rewrite(text, stage.label() + " secret"));
        try {
            if (shared.parameters().parse(carried, subject).needsRecord() && !mayReadRecord) {
                undecided(Names.quote(carried) + " reads the record, and Headrace reads this setting only once."
                        + " Write a fixed value, and use a step for each value that you need.");
            }
        } catch (IllegalArgumentException e) {
            undecided("Headrace cannot evaluate " + Names.quote(carried) + ": " + e.getMessage());
        }
        return carried;
    }
}
