package io.headrace.plugins.formats.logs;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.Limits;
import io.headrace.engine.config.Setting;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.kit.format.MultilineDecoder;
import io.headrace.kit.format.ReadOptions;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@code format: grok}. */
public class GrokFormat extends LineFormat<GrokFormat.PatternLines> {
    /** The options for reading lines by a pattern. */
    public record PatternLines(
            @Setting(doc = ReadOptions.CHARSET_DOC, optional = true) @Nullable
            Charset charset,

            @Setting(
                    doc =
                            "Grok and regex: what each line must match, such as %{IP:client} %{WORD:verb}. Each named part becomes a field.",
                    optional = true)
            @Nullable
            LinePattern linePattern,

            @Setting(
                    doc =
                            "Grok and regex: whether each line is matched by itself. Left out, it is, except that the parse stage matches its field whole.",
                    optional = true)
            @Nullable
            Boolean eachLine) {
        public PatternLines {
            if (linePattern == null) {
                throw new IllegalArgumentException(
                        "a grok or regex format needs linePattern, such as '%{IP:client} %{GREEDYDATA:rest}'.");
            }
        }
    }

    public GrokFormat() {
        this("grok");
    }

    GrokFormat(String name) {
        super(name, PatternLines.class, "Lines of text, each read into fields by linePattern.");
    }

    @Override
    public Decoder decoder(Content content, PatternLines options, Limits limits) throws IOException {
        if (Boolean.FALSE.equals(options.eachLine())) {
            return parsing(
                    new MultilineDecoder(content, options.charset(), limits, line -> false, limits.maxRequestBytes()),
                    () -> 1,
                    parser(options));
        }
        return lines(content, options.charset(), limits, parser(options));
    }

    @Override
    public Map<String, Object> optionsForField() {
        return Map.of("eachLine", false);
    }

    @Override
    LineReader reader(PatternLines options) {
        return ofFields(requireNonNull(options.linePattern())::match);
    }
}
