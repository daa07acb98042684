package io.headrace.app.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.RecordFault;
import io.headrace.engine.io.Documents;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.expression.Scope;
import io.headrace.kit.format.Utf8Input;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "eval",
        description = "Prints an expression's value as JSON.",
        footer =
                "%nWith - for EXPR, it reads lines of {\"expr\",\"record\",\"attributes\"} and answers each with {\"value\":...} or {\"error\":\"...\"}.")
final class EvalCommand implements Callable<Integer> {
    private static final FieldPath EXPR = FieldPath.parse("/expr");
    private static final FieldPath RECORD = FieldPath.parse("/record");
    private static final FieldPath ATTRIBUTES = FieldPath.parse("/attributes");

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "EXPR", description = "An expression, in quotes that keep the shell from reading it.")
    private String text = "";

    @Option(names = "--record", paramLabel = "JSON", description = "The record's value. Default: {}.")
    private String record = "{}";

    @Option(names = "--attribute", paramLabel = "K=V", description = "One of the record's attributes.")
    private Map<String, String> attributes = new LinkedHashMap<>();

    @Option(
            names = {"-c", "--config"},
            paramLabel = "CONFIG",
            description = "A config, for its runtime values.")
    private @Nullable Path file;

    @Override
    public Integer call() throws IOException {
        Scope scope =
                file == null ? Scope.local() : ConfigOptions.load(file, null).scope();
        if (text.equals("-")) {
            answerLines(scope);
            return 0;
        }
        try {
            Commands.OUT.println(evaluate(text, scope, record.getBytes(UTF_8), attributes));
            return 0;
        } catch (IllegalArgumentException e) {
            throw new HeadraceException(ErrorCode.EXPRESSION_INVALID, String.valueOf(e.getMessage()));
        } catch (RecordFault fault) {
            throw new HeadraceException(ErrorCode.EXPRESSION_FAILED, fault.getMessage());
        } catch (HeadraceException badJson) {
            throw new ParameterException(spec.commandLine(), "--record: " + badJson.getMessage());
        }
    }

    private void answerLines(Scope scope) throws IOException {
        // Read as Latin-1 to keep the bytes, so that a line that is not UTF-8 gets its error rather than a wrong value.
        BufferedReader lines = new BufferedReader(new InputStreamReader(Utf8Input.of(System.in, UTF_8), ISO_8859_1));
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            if (!line.isBlank()) {
                Commands.OUT.println(answer(line.getBytes(ISO_8859_1), scope));
            }
        }
    }

    private static String answer(byte[] line, Scope scope) {
        try {
            Fields request = Samples.record("", line, Map.of()).fields();
            Value value = new Value();
            Map<String, String> given = new LinkedHashMap<>();
            if (request.get(ATTRIBUTES, value) && value.object() instanceof Map<?, ?> map) {
                map.entrySet().stream()
                        .filter(entry -> entry.getValue() != null)
                        .forEach(entry -> given.put(entry.getKey().toString(), Trees.text(entry.getValue())));
            }
            byte[] json = (request.get(RECORD, value)
                            ? value.writeJson(new TextBuffer()).toString()
                            : "{}")
                    .getBytes(UTF_8);
            if (!request.get(EXPR, value)) {
                throw new IllegalArgumentException("the line has no \"expr\". Write {\"expr\":\"${1 + 1}\"}.");
            }
            return "{\"value\":" + evaluate(value.string(), scope, json, given) + "}";
        } catch (IllegalArgumentException | RecordFault | HeadraceException e) {
            return Documents.write(Documents.object("error", String.valueOf(e.getMessage())));
        }
    }

    private static String evaluate(String expression, Scope scope, byte[] json, Map<String, String> attributes) {
        return Expression.parse(expression, scope)
                .compile()
                .evaluate(Samples.record("sample", json, attributes))
                .writeJson(new TextBuffer())
                .toString();
    }
}
