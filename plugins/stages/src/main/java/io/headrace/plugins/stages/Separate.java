package io.headrace.plugins.stages;

import io.headrace.engine.HeapShare;
import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Value;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Cuts the text of one field into several fields. */
public final class Separate extends BuiltIn<Separate.Config> {
    /** An estimate of the heap that a piece takes apart from its text. */
    private static final int PIECE_BYTES = 56;

    /** The values of {@code onTooFew}. */
    public enum OnTooFew {
        ERROR,
        PASS
    }

    /** The config of a separate stage. */
    public record Config(
            @Setting(doc = "The field that holds the text.") FieldPath field,

            @Setting(doc = "A regular expression for what stands between the pieces.")
            Pattern separator,

            @Setting(doc = "The paths of the pieces, in order.")
            List<FieldPath> into,

            @Setting(
                    doc =
                            "The path for a list of the remaining pieces. Left out, the last of into takes the remaining text.",
                    optional = true)
            @Nullable
            FieldPath rest,

            @Setting(
                    doc =
                            "What happens if the field is missing, null or has too few pieces. With pass, the paths that are left get null.",
                    fallback = "error")
            OnTooFew onTooFew,

            @Setting(doc = "Whether the field stays in the record.", fallback = "true")
            boolean keepOriginal) {
        public Config {
            field.requireSingle();
            into.forEach(FieldPath::requireSingle);
            if (rest != null) {
                rest.requireSingle();
            } else if (into.isEmpty()) {
                throw new IllegalArgumentException("'into' is required. Name a path for each piece.");
            }
        }
    }

    public Separate() {
        super("separate", Config.class, "Cuts the text of a field into several fields.");
    }

    @Override
    public Stage create(Config config, Route route) {
        Value value = new Value();
        List<FieldPath> into = config.into();
        // If a piece takes the field's place, removing the field afterwards would lose the piece.
        boolean isReplaced = Stream.concat(into.stream(), Stream.ofNullable(config.rest()))
                .anyMatch(path -> config.field().holds(path.toString()));
        return (record, out) -> {
            Fields fields = record.fields();
            fields.get(config.field(), value);
            List<String> pieces = pieces(config, value);
            if (!config.keepOriginal() && isReplaced && fields.document().find(config.field())) {
                fields.set(config.field(), value.setNull());
                fields.notes().remove(config.field().toString());
            }
            for (int i = 0; i < into.size(); i++) {
                fields.set(into.get(i), value.set(i < pieces.size() ? pieces.get(i) : null));
                fields.dropType(into.get(i));
            }
            if (config.rest() != null && pieces.size() > into.size()) {
                fields.set(config.rest(), value.set(pieces.subList(into.size(), pieces.size())));
            }
            if (!config.keepOriginal() && !isReplaced) {
                fields.remove(config.field());
            }
            out.emit(record);
        };
    }

    private static List<String> pieces(Config config, Value value) {
        if (value.isContainer()) {
            throw new RecordFault(
                    "NOT_TEXT", config.field() + " is a map or a list. Name a field in it that holds text.");
        }
        List<String> pieces = List.of();
        if (!value.isNull()) {
            String text = value.stringAsWritten();
            if (config.rest() != null) {
                HeapShare.require(
                        config.separator().matcher(text).results().count() * PIECE_BYTES, "The pieces of the text");
            }
            // As in StreamSets, the limit 0 drops empty pieces at the end.
            pieces = List.of(config.separator()
                    .split(text, config.rest() == null ? config.into().size() : 0));
        }
        if (config.onTooFew() == OnTooFew.ERROR
                && (value.isNull() || pieces.size() < config.into().size())) {
            throw new RecordFault(
                    "TOO_FEW_PIECES",
                    config.field()
                            + (value.isNull()
                                    ? " is missing or null"
                                    : " has " + pieces.size() + " of the "
                                            + config.into().size() + " pieces")
                            + ". Check field and separator, or set onTooFew: pass.");
        }
        return pieces;
    }
}
