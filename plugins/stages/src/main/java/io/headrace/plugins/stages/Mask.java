package io.headrace.plugins.stages;

import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Hides the values of fields. */
public final class Mask extends BuiltIn<Mask.Config> {
    /** The config of a {@code mask} stage. */
    public record Config(
            @Setting(doc = "Paths or patterns of the fields to mask. A map or list has everything in it masked.")
            List<FieldPath> fields,

            @Setting(doc = "What stands for each hidden character.", fallback = "x")
            String character,

            @Setting(
                    doc = "How many characters at the end stay readable. A value no longer than this is hidden whole.",
                    fallback = "0",
                    min = "0")
            int keepLast,

            @Setting(
                    doc = "Whether the hidden part keeps its length. Otherwise it is ten characters.",
                    fallback = "true")
            boolean keepLength,

            @Setting(doc = "A regular expression. With it, only its matches are masked.", optional = true) @Nullable
            Pattern regex,

            @Setting(
                    doc =
                            "The numbers of the groups of regex that stay readable. With it, all else in the value is hidden.")
            List<Integer> showGroups,

            @Setting(
                    doc = "The masked text, in which # shows the value's character at that place, such as xxx-xx-####.",
                    optional = true)
            @Nullable
            String template) {
        public Config {
            requireFields(fields);
            if (template != null && (regex != null || keepLast > 0 || !keepLength || !character.equals("x"))) {
                throw new IllegalArgumentException(
                        "template decides every character. Remove regex, keepLast, keepLength and character.");
            }
            int groups = regex == null ? 0 : regex.matcher("").groupCount();
            if (showGroups.stream().anyMatch(group -> group < 1 || group > groups)
                    || (!showGroups.isEmpty() && keepLast > 0)) {
                throw new IllegalArgumentException(
                        "showGroups needs a regex that has those groups, counted from 1, and no keepLast.");
            }
        }
    }

    public Mask() {
        super(
                "mask",
                Config.class,
                "Hides the values of fields, which become strings. The journal keeps them as they arrived.");
    }

    @Override
    public Stage create(Config config, Route route) {
        Masker masker = new Masker(config);
        Stage plain = inTurn(config.fields().stream().map(masker::at).toList());
        Stage ofChange = inTurn(config.fields().stream().map(masker::inChange).toList());
        MaskedCopies copies = new MaskedCopies();
        return (record, out) -> {
            if (copies.mayBeIn(record)) {
                copies.hide(record, copy -> masker.maskCopy(record, copy));
                ofChange.onRecord(record, out);
            } else {
                plain.onRecord(record, out);
            }
        };
    }
}
