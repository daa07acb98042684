package io.headrace.plugins.stages;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.kit.expression.Condition;
import io.headrace.kit.expression.EvaluatedFor;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.expression.Subject;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Computes a new value, name or path for each of many fields. */
public final class MapStage extends BuiltIn<MapStage.Config> {
    /** The config of a {@code map} stage. */
    public record Config(
            @Setting(doc = "Paths or patterns of the fields to visit. Left out, the stage visits the whole record.")
            List<FieldPath> fields,

            @Setting(doc = "True for the fields to change. It may use the f: functions.", optional = true)
            @EvaluatedFor(Subject.FIELD)
            @Nullable
            Condition where,

            @Setting(
                    doc = "Each field's new value, which may use the f: functions. Null keeps the field's type.",
                    optional = true)
            @EvaluatedFor(Subject.FIELD)
            @Nullable
            Expression value,

            @Setting(doc = "Each field's new name, which may use the f: functions.", optional = true)
            @EvaluatedFor(Subject.FIELD)
            @Nullable
            Expression name,

            @Setting(
                    doc =
                            "Each field's new path, which may use the f: functions. Fields that get one path become a list.",
                    optional = true)
            @EvaluatedFor(Subject.FIELD)
            @Nullable
            Expression path,

            @Setting(
                    doc = "With path, one value for the fields that get the same path, such as ${sum(fields)}.",
                    optional = true)
            @EvaluatedFor(Subject.GROUP)
            @Nullable
            Expression aggregate,

            @Setting(doc = "With name or path, whether each field also stays where it was.", fallback = "false")
            boolean keepOriginal,

            @Setting(doc = "With path, whether a list at the new path keeps its elements.", fallback = "false")
            boolean append,

            @Setting(doc = "What happens to a record in which one of fields matches nothing.", fallback = "pass")
            OnMissing onMissing) {
        public Config {

            long given = Stream.of(value, name, path).filter(Objects::nonNull).count();
            if (given != 1) {
                throw new IllegalArgumentException(
                        "a map stage needs exactly one of value, name and path. Use a stage for each, and for null write value: \"${null}\".");
            }
            if (path == null && (aggregate != null || append)) {
                throw new IllegalArgumentException("aggregate and append work only with path. Remove them.");
            }
            if (keepOriginal && name == null && path == null) {
                throw new IllegalArgumentException("keepOriginal works only with name or path. Remove it.");
            }
            if (name != null
                    && fields.stream().anyMatch(field -> field.lastKey().isEmpty())) {
                throw new IllegalArgumentException(
                        "the root and the elements of a list have no name. End each of fields with a key, or use path.");
            }
        }
    }

    /** Changes the chosen fields. It evaluates every expression first, so that each sees the record as it came. */
    @FunctionalInterface
    interface Mapper {
        void map(FlowRecord record, FieldTree tree, List<FieldNode> chosen);
    }

    public MapStage() {
        super("map", Config.class, "Computes a new value, name or path for each field that meets a condition.");
    }

    @Override
    public Stage create(Config config, Route route) {
        Evaluator where = config.where() == null ? null : config.where().compile(Subject.FIELD);
        Mapper mapper = mapper(config);
        return (record, out) -> {
            FieldTree tree = new FieldTree(record.fields());
            List<FieldNode> chosen = visited(config, tree);
            if (where != null) {
                chosen.removeIf(field -> !where.test(record, field));
            }
            mapper.map(record, tree, chosen);
            tree.store();
            out.emit(record);
        };
    }

    private static Mapper mapper(Config config) {
        if (config.name() != null) {
            return new NameMapper(config.name(), config.keepOriginal());
        }
        if (config.path() != null) {
            return new PathMapper(config.path(), config);
        }
        return new ValueMapper(requireNonNull(config.value()));
    }

    private static List<FieldNode> visited(Config config, FieldTree tree) {
        if (config.fields().isEmpty()) {
            return config.name() == null
                    ? tree.leaves()
                    : tree.all(field -> field.parent() != null && field.index() < 0);
        }
        Set<FieldNode> found = new LinkedHashSet<>();
        for (FieldPath pattern : config.fields()) {
            List<FieldNode> matches = tree.matching(pattern);
            if (matches.isEmpty()) {
                config.onMissing().nothingMatches(pattern);
            }
            found.addAll(matches);
        }
        return new ArrayList<>(found);
    }
}
