package io.headrace.ingest.tcp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import io.headrace.engine.value.Utf8;
import java.time.DateTimeException;
import java.time.InstantSource;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Reads syslog messages. RFC 5424's are held to its grammar; of RFC 3164's only the priority is required. Safe for any thread. */
record Syslog(ZoneId zone, InstantSource clock) {
    private static final int MAX_PRIORITY = 191;
    private static final Pattern PRIORITY = Pattern.compile("<(\\d{1,3})>");
    private static final Pattern HEADER = Pattern.compile("1 (\\S+) (\\S+) (\\S+) (\\S+) (\\S+) ");
    private static final Pattern ELEMENT = Pattern.compile("\\[([^\\s=\\]\"]+)");
    private static final Pattern PARAMETER = Pattern.compile(" ([^\\s=\\]\"]+)=\"");

    /** The message as a JSON object, or a {@link HeadraceException}. Text that is not UTF-8 is read as Latin-1, which keeps every byte. */
    String read(UnsafeBuffer bytes, int start, int end, long number) {
        byte[] copy = new byte[end - start];
        bytes.getBytes(start, copy);
        String text = new String(copy, Utf8.isValid(bytes, start, end) ? UTF_8 : ISO_8859_1);
        Matcher priority = PRIORITY.matcher(text);
        if (!priority.lookingAt() || Integer.parseInt(priority.group(1)) > MAX_PRIORITY) {
            throw invalid(
                    number, "it does not start with a priority from <0> to <191>. Send other text to a tcp source");
        }
        int code = Integer.parseInt(priority.group(1));
        Map<String, Object> fields = Documents.object("priority", code, "facility", code / 8, "severity", code % 8);
        int at = text.startsWith("1 ", priority.end()) && !BsdHeader.isMeraki(text, priority.end())
                ? readHeader(text, priority.end(), fields, number)
                : new BsdHeader(text, fields, zone, clock).read(priority.end());
        int last = text.length();
        while (last > at && "\r\n\0".indexOf(text.charAt(last - 1)) >= 0) {
            last--;
        }
        fields.put("message", text.substring(text.startsWith("\uFEFF", at) ? at + 1 : at, last));
        return Documents.write(fields);
    }

    static HeadraceException invalid(long number, String causeAndFix) {
        return new HeadraceException(
                ErrorCode.PROTOCOL_INVALID, "Message " + number + " is not syslog: " + causeAndFix + ".", number);
    }

    /** Returns where the message starts. */
    private static int readHeader(String text, int start, Map<String, Object> fields, long number) {
        Matcher header = at(HEADER, text, start);
        if (header == null) {
            throw invalid(
                    number,
                    "RFC 5424 needs a time, host, app name, process id, message id and structured data. Write - for each that is unknown");
        }
        fields.put("version", 1);
        List<String> names = List.of("timestamp", "host", "appName", "procId", "msgId");
        for (int i = 0; i < names.size(); i++) {
            if (!header.group(i + 1).equals("-")) {
                fields.put(names.get(i), header.group(i + 1));
            }
        }
        if (fields.containsKey("timestamp") && !isTime(header.group(1))) {
            throw invalid(
                    number, Names.quote(header.group(1)) + " is not an RFC 3339 time. Correct the sender's template");
        }
        int at = text.startsWith("-", header.end()) ? header.end() + 1 : readData(text, header.end(), fields);
        if (at < 0 || (at < text.length() && " \r\n".indexOf(text.charAt(at)) < 0)) {
            throw invalid(number, "its structured data is malformed. Write it like [id name=\"value\"], or as -");
        }
        return Math.min(at + 1, text.length());
    }

    /** Returns where it ends, or -1. A parameter that is repeated becomes a list. */
    private static int readData(String text, int start, Map<String, Object> fields) {
        Map<String, Map<String, List<String>>> elements = new LinkedHashMap<>();
        int at = start;
        for (Matcher element = at(ELEMENT, text, at); element != null; element = at(ELEMENT, text, ++at)) {
            Map<String, List<String>> parameters =
                    elements.computeIfAbsent(element.group(1), unused -> new LinkedHashMap<>());
            at = element.end();
            for (Matcher name = at(PARAMETER, text, at); name != null; name = at(PARAMETER, text, ++at)) {
                StringBuilder value = new StringBuilder();
                for (at = name.end(); at < text.length() && text.charAt(at) != '"'; at++) {
                    boolean isEscape = text.charAt(at) == '\\'
                            && at + 1 < text.length()
                            && "\"\\]".indexOf(text.charAt(at + 1)) >= 0;
                    value.append(text.charAt(isEscape ? ++at : at));
                }
                parameters
                        .computeIfAbsent(name.group(1), unused -> new ArrayList<>())
                        .add(value.toString());
            }
            if (!text.startsWith("]", at)) {
                return -1;
            }
        }
        Map<String, Object> data = new LinkedHashMap<>();
        elements.forEach((id, parameters) -> {
            Map<String, Object> plain = new LinkedHashMap<>();
            parameters.forEach((name, values) -> plain.put(name, values.size() == 1 ? values.get(0) : values));
            data.put(id, plain);
        });
        fields.put("structuredData", data);
        return data.isEmpty() ? -1 : at;
    }

    static boolean isTime(String text) {
        try {
            return DateTimeFormatter.ISO_OFFSET_DATE_TIME.parse(text).isSupported(ChronoField.OFFSET_SECONDS);
        } catch (DateTimeException e) {
            return false;
        }
    }

    static @Nullable Matcher at(Pattern pattern, String text, int start) {
        Matcher matcher = pattern.matcher(text).region(Math.min(start, text.length()), text.length());
        return matcher.lookingAt() ? matcher : null;
    }
}
