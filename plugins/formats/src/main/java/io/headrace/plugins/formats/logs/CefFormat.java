package io.headrace.plugins.formats.logs;

import io.headrace.engine.Limits;
import io.headrace.engine.Names;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code format: cef}: ArcSight's Common Event Format, with or without a syslog header in front. */
public final class CefFormat extends LineFormat<LineFormat.PlainLines> {
    private static final String START = "CEF:";
    private static final List<String> HEADER = List.of(
            "version", "deviceVendor", "deviceProduct", "deviceVersion", "deviceEventClassId", "name", "severity");

    /** A value may hold spaces, so it ends only where the next key starts. */
    private static final Pattern KEY = Pattern.compile("(?<![^ ])([\\w.\\[\\]-]++)=");

    private static final Pattern HEADER_ESCAPE = Pattern.compile("\\\\([|\\\\])");
    private static final Pattern VALUE_ESCAPE = Pattern.compile("\\\\([=\\\\nr])");

    public CefFormat() {
        super("cef", PlainLines.class, "Security events in the Common Event Format.");
    }

    @Override
    public Decoder decoder(Content content, PlainLines options, Limits limits) throws IOException {
        return lines(content, options.charset(), limits, parser(options));
    }

    @Override
    LineReader reader(PlainLines options) {
        return ofFields(CefFormat::parse);
    }

    private static Map<String, @Nullable Object> parse(String text) {
        LineCursor line = new LineCursor(text);
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        String prefix = line.through(START, Names.quote(START)).strip();
        if (!prefix.isEmpty()) {
            fields.put("prefix", prefix);
        }
        for (String name : HEADER) {
            fields.put(
                    name,
                    HEADER_ESCAPE
                            .matcher(line.throughUnescaped('|', "the field " + name + " and a |"))
                            .replaceAll("$1"));
        }
        line.skipBlanks();
        fields.put("extension", extension(text.substring(line.position()), line));
        return fields;
    }

    private static Map<String, @Nullable Object> extension(String text, LineCursor line) {
        PairedFields pairs = new PairedFields();
        Matcher key = KEY.matcher(text);
        boolean hasNext = key.find();
        if (!text.isEmpty() && (!hasNext || key.start() > 0)) {
            throw line.mismatch(line.position(), "key=value");
        }
        while (hasNext) {
            String name = key.group(1);
            int start = key.end();
            hasNext = key.find();
            String value = hasNext
                    ? text.substring(start, key.start() - 1)
                    : text.substring(start).stripTrailing();
            pairs.add(
                    name,
                    VALUE_ESCAPE
                            .matcher(value)
                            .replaceAll(found -> Matcher.quoteReplacement(
                                    found.group(1).equals("=")
                                            ? "="
                                            : found.group().translateEscapes())));
        }
        return pairs.byName;
    }
}
