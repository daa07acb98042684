package io.headrace.plugins.formats.logs;

import io.headrace.engine.Limits;
import io.headrace.engine.Names;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import java.io.IOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code format: logfmt}: pairs such as {@code level=info msg="disk full"}. */
public final class LogfmtFormat extends LineFormat<LineFormat.PlainLines> {
    /** The escapes that Go's writers produce. Any other backslash, as in a Windows path, is text. */
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:[\"\\\\bfnrt]|u(\\p{XDigit}{4}))");

    public LogfmtFormat() {
        super("logfmt", PlainLines.class, "Lines of key=value pairs, each a map of strings.");
    }

    @Override
    public Decoder decoder(Content content, PlainLines options, Limits limits) throws IOException {
        return lines(content, options.charset(), limits, parser(options));
    }

    @Override
    LineReader reader(PlainLines options) {
        return ofFields(LogfmtFormat::parse);
    }

    private static Map<String, @Nullable Object> parse(String text) {
        LineCursor line = new LineCursor(text);
        PairedFields fields = new PairedFields();
        boolean hasPair = false;
        while (line.skipBlanks()) {
            int start = line.position();
            String key = line.until("= \t\"");
            if (key.isEmpty()) {
                throw line.mismatch(start, "a key");
            }
            if (!line.skip('=')) {
                fields.add(key, true);
                continue;
            }
            hasPair = true;
            fields.add(
                    key,
                    line.skip('"')
                            ? unescape(line.throughUnescaped('"', "a quote to close the value of " + Names.quote(key)))
                            : line.until(" \t"));
        }
        if (!hasPair) {
            throw line.mismatch(0, "at least one key=value");
        }
        return fields.byName;
    }

    private static String unescape(String quoted) {
        return quoted.indexOf('\\') < 0
                ? quoted
                : ESCAPE.matcher(quoted)
                        .replaceAll(found -> Matcher.quoteReplacement(
                                found.group(1) == null
                                        ? found.group().translateEscapes()
                                        : Character.toString(Integer.parseInt(found.group(1), 16))));
    }
}
