package io.headrace.kit.expression;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.Names;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.Value;
import io.headrace.kit.IoErrors;
import io.headrace.kit.config.StandIns;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * {@code pipeline:}, {@code job:}, {@code sdc:}, {@code runtime:} and {@code env:}. The last two read this machine, so they are
 * refused over the network, and a record can choose neither a variable nor a file.
 */
final class RunFunctions {
    private RunFunctions() {}

    static void addTo(Library library) {
        for (String name : List.of("pipeline:id", "pipeline:name", "pipeline:title", "job:name")) {
            library.add(name + "()", call -> call.record().route().flow());
        }
        library.add(
                "pipeline:version()",
                call -> Integer.toString(call.record().route().generation()));
        library.add("job:id()", call -> call.record().route().jobId());
        for (String prefix : List.of("pipeline", "job")) {
            library.add(prefix + ":startTime()", call -> call.record().route().startedAt());
            library.add(
                    prefix + ":user()",
                    call -> call.record().route().generation() == 0
                                    || call.record().route().isTest()
                            ? Route.NONE.flow()
                            : System.getProperty("user.name"));
        }
        library.add("sdc:id()", call -> call.record().route().journalId());
        // The name is no part of the config's identity, or a container's new name would rebuild a flow's state.
        library.addSpecial("sdc:hostname()", (parser, arguments) -> {
            requireLocal(parser.scope);
            return ExpressionNode.Constant.of(parser.scope.lacksSecrets() ? "localhost" : hostname());
        });
        addLocal(
                library,
                "env:get(name)",
                (scope, values) -> scope.lacksSecrets()
                        ? scope.environment()
                                .getOrDefault(
                                        values.get(0).string(),
                                        StandIns.of(values.get(0).string()))
                        : lookUp(
                                scope.environment(),
                                values.get(0),
                                "is not set in the environment. Set it before starting."));
        addLocal(
                library,
                "runtime:conf(name)",
                (scope, values) ->
                        lookUp(scope.runtime(), values.get(0), "is not under runtime in the config. Add it there."));
        addLocal(
                library,
                "runtime:availableProcessors()",
                (scope, values) -> Runtime.getRuntime().availableProcessors());
        addLocal(library, "runtime:resourcesDirPath()", (scope, values) -> String.valueOf(scope.folder()));
        addLocal(
                library,
                "runtime:loadResource(file, restricted)",
                (scope, values) -> resource(scope, values).trim());
        addLocal(library, "runtime:loadResourceRaw(file, restricted)", RunFunctions::resource);
    }

    /** Adds a function that is evaluated once, when the expression is compiled. */
    private static void addLocal(Library library, String signature, BiFunction<Scope, List<Value>, Object> body) {
        library.addSpecial(signature, (parser, arguments) -> {
            requireLocal(parser.scope);
            if (!arguments.stream().allMatch(ExpressionNode.Constant.class::isInstance)) {
                throw new IllegalArgumentException("it is read once, before any record. Give it literal arguments.");
            }
            Object value = body.apply(
                    parser.scope,
                    arguments.stream()
                            .map(argument -> ((ExpressionNode.Constant) argument).value())
                            .toList());
            parser.localValues.add(value);
            return ExpressionNode.Constant.of(value);
        });
    }

    private static void requireLocal(Scope scope) {
        if (scope.folder() == null) {
            throw new IllegalArgumentException(
                    "it works only in a config or on the command line. Write the value itself.");
        }
    }

    /** Asks Linux first, because Java also looks the name up, which can be slow or fail. */
    private static String hostname() {
        Path kernel = Path.of("/proc/sys/kernel/hostname");
        try {
            return Files.isReadable(kernel)
                    ? Files.readAllLines(kernel).get(0)
                    : InetAddress.getLocalHost().getHostName();
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "this machine's name cannot be read. Put it in a variable, and use env:get.", e);
        }
    }

    private static String lookUp(Map<String, String> values, Value name, String missing) {
        String value = values.get(name.string());
        if (value == null) {
            throw new IllegalArgumentException(Names.quote(name.string()) + " " + missing);
        }
        return value;
    }

    private static String resource(Scope scope, List<Value> arguments) {
        Path file = requireNonNull(scope.folder()).resolve(arguments.get(0).string());
        if (scope.lacksSecrets() && (arguments.get(1).bool() || !Files.isReadable(file))) {
            return StandIns.of(arguments.get(0).string());
        }
        try {
            if (arguments.get(1).bool()
                    && !PosixFilePermissions.toString(Files.getPosixFilePermissions(file))
                            .endsWith("------")) {
                throw new IllegalArgumentException(file + " is open to other users. Run chmod 600 on it.");
            }
            String text = Files.readString(file);
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (IOException e) {
            throw new IllegalArgumentException(IoErrors.describe(e), e);
        }
    }
}
