package io.headrace.app.generated;

import static io.headrace.app.generated.Models.isEqual;
import static io.headrace.app.generated.Models.mapScalars;
import static io.headrace.app.generated.Models.parse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.headrace.app.rig.Child;
import io.headrace.app.rig.Shell;
import io.headrace.kit.format.Format;
import io.headrace.rig.Formats;
import io.headrace.rig.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Sends generated records through every stage that needs no server and into every format, all at once and in a heap of
 * 256 MiB. {@code -Dheadrace.seed=N} picks other records.
 */
@DisabledIfEnvironmentVariable(named = "CI", matches = ".+", disabledReason = "It does not fit in CI's half hour.")
class GeneratedRecordsIT {
    private static final long SEED = Long.getLong("headrace.seed", 1);
    private static final Pattern ID = Pattern.compile("record (\\d+)");
    private static final Pattern ERROR_CODE = Pattern.compile("\"errorCode\":\"(\\w+)\"");

    /** A record under this size is within every limit on size. */
    private static final int SMALL = 200_000;

    private static final Set<String> LIMITS_ON_SIZE = Set.of("RECORD_TOO_LARGE", "TOO_MANY_COLUMNS");

    /** The errors that the docs give for a record of any size, by flow. */
    private static final Map<String, String> OTHER_LIMITS =
            Map.of("flatten", "FIELD_EXISTS", "xml", "XML_CHARACTER", "schema-generator", "SCHEMA_GEN_0003");

    /** A flow's stages, and what they should do to a record. A null model stands for no change. */
    private record Trial(String id, String stages, UnaryOperator<ObjectNode> model) {}

    private static final String SCRIPT = "script: 'sdc.output.write(sdc.records[0])'";

    private static final List<Trial> TRIALS = List.of(
            new Trial("filter", "{type: filter, keep: \"${not empty record:value('/')}\"}", null),
            new Trial("expression", "{type: expression, fields: {/v: \"${record:value('/v')}\"}}", null),
            new Trial("rename", "{type: rename, fields: {/v: /w/x, /w/x: /v}}, {type: remove, fields: [/w]}", null),
            new Trial("keep", "{type: keep, fields: ['/*']}", null),
            new Trial("columns", "{type: columns, set: {id: $id + 0}}", null),
            new Trial("schema-generator", "{type: schema-generator, nullable: true}", null),
            new Trial("groovy", "{type: groovy, " + SCRIPT + "}", null),
            new Trial("javascript", "{type: javascript, " + SCRIPT + "}", null),
            new Trial("jython", "{type: jython, " + SCRIPT + "}", null),
            new Trial(
                    "split",
                    "{type: rename, fields: {/v: '/w[0]', /w: /v}}, {type: split, field: /v, keepParent: true}",
                    null),
            new Trial(
                    "parse",
                    "{type: rename, fields: {/v: '/w[0]', /w: /v}},"
                            + " {type: convert, fields: {/v: string}}, {type: parse, field: /v, into: /v, format: json}",
                    null),
            new Trial("flatten", "{type: flatten}", record -> (ObjectNode) Models.flatten(record)),
            new Trial("remove", "{type: remove, fields: ['/v/*', '/v[*]']}", record -> {
                JsonNode value = record.get("v");
                return value.isObject()
                        ? record.set("v", record.objectNode())
                        : value.isArray() ? record.set("v", record.arrayNode()) : record;
            }),
            new Trial(
                    "mask",
                    "{type: mask, fields: ['/v/*', '/v[*]'], keepLength: false}",
                    record -> record.get("v").isContainerNode()
                            ? record.set("v", mapScalars(record.get("v"), scalar -> TextNode.valueOf("xxxxxxxxxx")))
                            : record),
            new Trial("convert", "{type: convert, fields: {'/v[*]/p': decimal}}, " + typing(), null));

    @RegisterExtension
    final Shell shell = new Shell();

    private final SoftAssertions softly = new SoftAssertions();
    private final List<String> records = Generator.records(SEED);

    @Test
    void eachIsDeliveredWithEqualValuesOrFailsAtADocumentedLimit() throws Exception {
        List<String> flows = new ArrayList<>();
        TRIALS.forEach(trial -> flows.add(flow(trial.id(), trial.stages(), "ndjson")));
        Format.all().stream()
                .filter(Format::isWritable)
                .forEach(format -> flows.add(flow(format.word(), typing(), format.word())));
        shell.write("c.yaml", "flows:\n" + String.join("\n", flows));
        Child server = shell.sh("JAVA_OPTS=-Xmx256m exec headrace run c.yaml --http 0 --admin 0")
                .awaitReady();

        assertThat(server.post("s?format=ndjson", String.join("\n", records)).status())
                .isEqualTo(200);
        await().atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofMillis(500))
                .failFast(() -> assertThat(server.isAlive()).as(server::err).isTrue())
                .until(() -> server.get("/v1/status").json().findValues("lag").stream()
                        .allMatch(lag -> lag.asLong() == 0));
        server.terminate().expect(0);

        Map<String, Map<Integer, String>> errors = errorsByFlow();
        for (Trial trial : TRIALS) {
            check(
                    trial.id(),
                    Output.lines(shell.path(trial.id())),
                    errors,
                    (input, landed) -> trial.model() == null
                            ? input.equals(landed) || isEqual(parse(input), parse(landed))
                            : isEqual(trial.model().apply((ObjectNode) parse(input)), parse(landed)));
        }
        for (Format format : Format.all().stream().filter(Format::isWritable).toList()) {
            List<String> landed = landed(format);
            check(format.word(), landed, errors, (input, back) -> input.equals(back) || isHeldBy(format, input, back));
        }
        softly.assertAll();
    }

    private List<String> landed(Format format) throws Exception {
        Path root = shell.path(format.word());
        if (!format.is("xml")) {
            return Formats.landed(root);
        }
        List<String> all = new ArrayList<>();
        for (Path file : Output.files(root)) {
            all.addAll(Models.textsOfRecords(file));
        }
        return all;
    }

    private static boolean isHeldBy(Format format, String input, String back) {
        JsonNode expected = parse(input);
        JsonNode actual = parse(back);
        return switch (format.word()) {
            case "text" -> expected.get("text").equals(actual.get("text"));
            case "xml" -> Models.texts(expected).equals(Models.texts(actual));
            case "csv", "tsv" -> Models.isEqualInATable(expected, actual, true);
            case "avro", "parquet" ->
                Models.isEqualInATable(expected, actual.has("json") ? actual.get("json") : actual, false);
            default -> isEqual(expected, actual);
        };
    }

    private void check(
            String flow,
            List<String> landed,
            Map<String, Map<Integer, String>> errors,
            BiPredicate<String, String> isRight) {
        Map<Integer, String> failed = errors.getOrDefault(flow, Map.of());
        List<Integer> others = IntStream.range(0, records.size())
                .filter(id -> !failed.containsKey(id))
                .boxed()
                .toList();
        softly.assertThat(landed.stream().map(GeneratedRecordsIT::idOf))
                .as("the records that %s delivered, with the errors %s", flow, failed)
                .containsExactlyElementsOf(others);
        softly.assertThat(failed).as("the errors of %s", flow).hasSizeLessThan(records.size() / 4);
        failed.forEach((id, code) -> {
            boolean isForSize = LIMITS_ON_SIZE.contains(code) && records.get(id).length() > SMALL;
            if (!isForSize && !code.equals(OTHER_LIMITS.get(flow))) {
                softly.fail("%s gives %s for %s", flow, code, opening(records.get(id)));
            }
        });
        landed.stream()
                .filter(line -> !isRight.test(records.get(idOf(line)), line))
                .limit(3)
                .forEach(line ->
                        softly.fail("%s turns%n%s into%n%s", flow, opening(records.get(idOf(line))), opening(line)));
    }

    /** Error records hold the whole input, so only the start and the code of each are kept. */
    private Map<String, Map<Integer, String>> errorsByFlow() throws IOException {
        shell.sh("headrace errors list --config c.yaml >errors.jsonl").expect(0);
        Map<String, Map<Integer, String>> errors = new HashMap<>();
        try (Stream<String> lines = Files.lines(shell.path("errors.jsonl"))) {
            lines.forEach(line -> errors.computeIfAbsent(
                            find(Pattern.compile("\"stream\":\"errors\\.([\\w-]+)\""), line), unused -> new TreeMap<>())
                    .put(idOf(line), find(ERROR_CODE, line)));
        }
        return errors;
    }

    private static int idOf(String line) {
        return Integer.parseInt(find(ID, line));
    }

    private static String find(Pattern pattern, String text) {
        Matcher found = pattern.matcher(text);
        assertThat(found.find()).as("%s in %s", pattern, opening(text)).isTrue();
        return found.group(1);
    }

    private static String opening(String json) {
        return json.substring(0, Math.min(json.length(), 600));
    }

    private static String flow(String id, String stages, String format) {
        return "  %s: {from: s, stages: [%s], targets: [{type: files, root: %s, format: %s}]}"
                .formatted(id, stages, id, format);
    }

    private static String typing() {
        return Generator.TYPES.entrySet().stream()
                .map(column -> "/" + column.getKey() + ": " + column.getValue())
                .collect(Collectors.joining(", ", "{id: typing, type: convert, fields: {", "}}"));
    }
}
