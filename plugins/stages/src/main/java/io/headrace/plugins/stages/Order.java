package io.headrace.plugins.stages;

import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Replaces a record's value by some of its fields, in a given order. */
public final class Order extends BuiltIn<Order.Config> {
    /** The values of {@code as}. */
    public enum Container {
        MAP,
        LIST
    }

    /** The values of {@code onExtra}. */
    public enum OnExtra {
        ERROR,
        DROP
    }

    /** The config of an {@code order} stage. */
    public record Config(
            @Setting(doc = "Paths of the fields, in their new order.")
            List<FieldPath> fields,

            @Setting(doc = "What the record becomes. In a map, the field /a/b has the key a.b.", fallback = "map")
            Container as,

            @Setting(
                    doc = "The value of a missing field, such as ${null}. Left out, a missing field is an error.",
                    optional = true)
            @Nullable
            Expression defaultValue,

            @Setting(doc = "What happens to a field that is in neither fields nor ignore.", fallback = "error")
            OnExtra onExtra,

            @Setting(doc = "Paths or patterns of fields that are dropped without an error.")
            List<FieldPath> ignore) {
        public Config {
            requireBelowRoot(fields);
            Set<String> keys = new HashSet<>();
            for (FieldPath path : fields) {
                if (!keys.add(keyOf(path.requireSingle())) && as == Container.MAP) {
                    throw new IllegalArgumentException(
                            "two of fields would get the key " + keyOf(path) + ". Remove one, or use as: list.");
                }
                if (ignore.contains(path)) {
                    throw new IllegalArgumentException(path + " is in both fields and ignore. Remove it from one.");
                }
            }
        }
    }

    public Order() {
        super("order", Config.class, "Makes the record a map or a list of these fields, in this order.");
    }

    @Override
    public Stage create(Config config, Route route) {
        Evaluator fallback =
                config.defaultValue() == null ? null : config.defaultValue().compile();
        List<String> keys = config.fields().stream().map(Order::keyOf).toList();
        List<FieldPath> expected = Stream.concat(config.fields().stream(), config.ignore().stream())
                .toList();
        return (record, out) -> {
            FieldTree tree = new FieldTree(record.fields());
            FieldNode blank = FieldNode.blank(tree);
            FieldNode ordered = config.as() == Container.MAP ? blank.setEmptyMap() : blank.setEmptyList();
            for (int i = 0; i < keys.size(); i++) {
                FieldPath path = config.fields().get(i);
                FieldNode found = tree.find(path);
                FieldNode field;
                if (found != null) {
                    field = found.copy();
                } else if (fallback != null) {
                    field = FieldNode.blank(tree).set(fallback.evaluate(record));
                } else {
                    throw new RecordFault(
                            "FIELD_MISSING", path + " is missing. Set it in an earlier stage, or add defaultValue.");
                }
                if (ordered.isMap()) {
                    ordered.put(keys.get(i), field);
                } else {
                    ordered.add(field);
                }
            }
            if (config.onExtra() == OnExtra.ERROR) {
                requireNoExtra(tree, tree.matching(expected));
            }
            tree.root().become(ordered);
            tree.store();
            out.emit(record);
        };
    }

    private static void requireNoExtra(FieldTree tree, Set<FieldNode> expected) {
        Set<FieldNode> holders = new HashSet<>(Set.of(tree.root()));
        for (FieldNode field : expected) {
            FieldNode above = field.parent();
            while (above != null && holders.add(above)) {
                above = above.parent();
            }
        }
        requireExpected(tree.root(), expected, holders);
    }

    private static void requireExpected(FieldNode field, Set<FieldNode> expected, Set<FieldNode> holders) {
        if (expected.contains(field)) {
            return;
        }
        if (!holders.contains(field)) {
            throw new RecordFault(
                    "FIELD_EXTRA", field.path() + " is not listed. Add it to fields or ignore, or set onExtra: drop.");
        }
        field.children().forEach(child -> requireExpected(child, expected, holders));
    }

    private static String keyOf(FieldPath path) {
        StringBuilder key = new StringBuilder();
        for (int level = 0; level < path.depth(); level++) {
            FieldPath.Step step = path.step(level);
            key.append(step.key() == null ? step.toString() : (level == 0 ? "" : ".") + step.key());
        }
        return key.toString();
    }
}
