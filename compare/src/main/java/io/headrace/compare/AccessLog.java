package io.headrace.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file of real lines in Apache's combined format, and the fields that a contender must make of them. The expected fields
 * come from a pattern of this class, which shares no code with a contender.
 */
record AccessLog(Path file, BodyDigest expected) {
    static final List<String> FIELDS = List.of(
            "clientip",
            "ident",
            "auth",
            "timestamp",
            "verb",
            "request",
            "httpversion",
            "response",
            "bytes",
            "referrer",
            "agent");

    /** Only the file's last line has this request, so a contender that has written it is done. */
    static final String LAST_REQUEST = "/the-end-of-the-comparison";

    private static final String LAST_LINE =
            "192.0.2.1 - - [25/Dec/2026:09:30:00 +0100] \"GET " + LAST_REQUEST + " HTTP/1.1\" 200 1 \"-\" \"-\"";

    /** The lines that the contenders agree on. They differ on a cut line, an escaped quote and a request that is no request. */
    private static final Pattern COMBINED =
            Pattern.compile("(?<clientip>[\\w.:-]+) (?<ident>[\\w.-]+) (?<auth>[\\w.-]+) \\[(?<timestamp>[^]]+)]"
                    + " \"(?<verb>[A-Z]+) (?<request>[^\\s\"]+) HTTP/(?<httpversion>\\d\\.\\d)\" (?<response>\\d{3}) (?<bytes>\\d+|-)"
                    + " \"(?<referrer>[^\"]*[^\"\\\\])\" \"(?<agent>[^\"]*[^\"\\\\])\"");

    private static final DateTimeFormatter APACHE_TIME =
            DateTimeFormatter.ofPattern("dd/MMM/uuuu:HH:mm:ss xx", Locale.ENGLISH);
    private static final Logger LOG = LoggerFactory.getLogger(AccessLog.class);

    @SuppressWarnings("ArrayRecordComponent") // Lines are never compared.
    private record Line(byte[] text, byte[] fields) {}

    /** Repeats the lines until the file has about this many bytes. */
    static AccessLog write(Path file, List<byte[]> samples, long bytes) throws IOException {
        List<Line> lines = new ArrayList<>();
        samples.forEach(sample -> addIfCombined(sample, lines));
        if (lines.isEmpty()) {
            throw new IOException(
                    "No line of --log is in Apache's combined format. Give an access log in that format.");
        }
        LOG.info("{} of the log's {} lines are in the combined format, and are used", lines.size(), samples.size());
        int usable = lines.size();
        addIfCombined(LAST_LINE.getBytes(UTF_8), lines);
        BodyDigest expected = new BodyDigest();
        try (FileOutputStream raw = new FileOutputStream(file.toFile());
                OutputStream out = new BufferedOutputStream(raw)) {
            for (long written = 0; written < bytes; ) {
                written += append(lines.get((int) (expected.count() % usable)), out, expected);
            }
            append(lines.get(usable), out, expected);
            out.flush();
            raw.getFD().sync(); // So that no contender's sync has to write it.
        }
        return new AccessLog(file, expected);
    }

    /** Compares every field of every JSON line in a contender's files with the input. */
    Results.Losses lossesIn(List<Path> outputs) throws IOException {
        ObjectMapper json = new ObjectMapper();
        BodyDigest read = new BodyDigest();
        for (Path output : outputs) {
            try (BufferedReader lines = Files.newBufferedReader(output)) {
                for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                    JsonNode record = json.readTree(line);
                    read.add(comparable(
                            name -> record.hasNonNull(name) ? record.get(name).asText() : "-"));
                }
            }
        }
        return expected.lossesIn(read);
    }

    private static void addIfCombined(byte[] text, List<Line> lines) {
        Matcher fields = COMBINED.matcher(new String(text, UTF_8));
        if (fields.matches()) {
            lines.add(new Line(text, comparable(fields::group)));
        }
    }

    private static int append(Line line, OutputStream out, BodyDigest expected) throws IOException {
        out.write(line.text());
        out.write('\n');
        expected.add(line.fields());
        return line.text().length + 1;
    }

    /** Evens out what the contenders may write differently: the form of the time, and the quotes and spaces around a field. */
    private static byte[] comparable(UnaryOperator<String> field) {
        StringJoiner all = new StringJoiner("\n");
        for (String name : FIELDS) {
            String text = field.apply(name);
            all.add(
                    name.equals("timestamp")
                            ? moment(text)
                            : text.replace("\"", "").strip());
        }
        return all.toString().getBytes(UTF_8);
    }

    private static String moment(String time) {
        try {
            return OffsetDateTime.parse(time, time.contains("/") ? APACHE_TIME : DateTimeFormatter.ISO_OFFSET_DATE_TIME)
                    .toString();
        } catch (DateTimeException notATime) {
            return time;
        }
    }
}
