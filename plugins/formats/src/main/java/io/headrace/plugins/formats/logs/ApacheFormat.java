package io.headrace.plugins.formats.logs;

import io.headrace.engine.Limits;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code format: apache}: the common and the combined access log. The fields have the names that grok gives them. */
public class ApacheFormat extends LineFormat<LineFormat.PlainLines> {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("dd/MMM/uuuu:HH:mm:ss xx", Locale.ENGLISH)
            .withResolverStyle(ResolverStyle.STRICT);
    private static final Pattern REQUEST = Pattern.compile("([A-Z-]++) (.+?)(?: HTTP/([\\d.]++))?");
    private static final List<String> QUOTED_FIELDS = List.of("referrer", "agent", "forwardedfor");

    public ApacheFormat() {
        this("apache");
    }

    ApacheFormat(String name) {
        super(name, PlainLines.class, "A web server's access log, in the common or the combined format.");
    }

    @Override
    public boolean givesPlainJson(PlainLines options) {
        return false;
    }

    @Override
    public Decoder decoder(Content content, PlainLines options, Limits limits) throws IOException {
        return lines(content, options.charset(), limits, ApacheFormat::parse);
    }

    private static Map<String, @Nullable Object> parse(String text) {
        LineCursor line = new LineCursor(text);
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("clientip", line.through(" ", "the client's address and a space"));
        fields.put("ident", orNull(line.through(" ", "the client's identity, or -")));
        String user = line.through(" [", "the user or -, and then a time in brackets");
        if (user.startsWith("- ")) { // A virtual host in front would otherwise shift every field.
            throw line.mismatch(0, "three words before the time. For another layout, use the format grok");
        }
        fields.put("auth", orNull(user));
        fields.put("timestamp", time(line));
        String request = line.quoted("the request");
        Matcher parts = REQUEST.matcher(request);
        if (parts.matches()) {
            fields.put("verb", parts.group(1));
            fields.put("request", parts.group(2));
            fields.put("httpversion", parts.group(3));
        } else {
            fields.put("rawrequest", request);
        }
        fields.put("response", number(line, "the status"));
        fields.put("bytes", number(line, "the size"));
        for (int i = 0; i < QUOTED_FIELDS.size() && line.skipBlanks() && text.charAt(line.position()) == '"'; i++) {
            fields.put(QUOTED_FIELDS.get(i), orNull(line.quoted("the field " + QUOTED_FIELDS.get(i))));
        }
        if (line.skipBlanks()) {
            throw line.mismatch(line.position(), "the end of the line. For another layout, use the format grok");
        }
        return fields;
    }

    private static OffsetDateTime time(LineCursor line) {
        int start = line.position();
        String expected = "a time like 25/Dec/2026:09:30:00 +0100";
        try {
            return OffsetDateTime.parse(line.through("] ", expected), TIME);
        } catch (DateTimeException e) {
            throw line.mismatch(start, expected);
        }
    }

    private static @Nullable Long number(LineCursor line, String expected) {
        line.skipBlanks();
        int start = line.position();
        String text = line.until(" \t");
        try {
            return text.equals("-") ? null : Long.valueOf(text);
        } catch (NumberFormatException e) {
            throw line.mismatch(start, expected + " as a whole number, or -");
        }
    }

    private static @Nullable String orNull(String text) {
        return text.equals("-") ? null : text;
    }
}
