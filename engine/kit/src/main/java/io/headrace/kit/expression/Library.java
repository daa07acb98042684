package io.headrace.kit.expression;

import io.headrace.engine.value.Value;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Every function that an expression can call. */
public final class Library {
    /** Compiles one call. The number of arguments has already been checked. */
    @FunctionalInterface
    interface Maker {
        ExpressionNode make(Parser parser, List<ExpressionNode> arguments);
    }

    /** A function, with the names of its parameters. */
    record Definition(List<String> parameters, Maker maker) {
        ExpressionNode compile(Parser parser, List<ExpressionNode> arguments) {
            if (arguments.size() != parameters.size()) {
                throw new IllegalArgumentException("it takes "
                        + (parameters.isEmpty() ? "no arguments" : "(" + String.join(", ", parameters) + ")")
                        + ", but was given " + arguments.size() + ".");
            }
            return maker.make(parser, arguments);
        }
    }

    private static final Library ALL = new Library();

    private final Map<String, Definition> definitions = new TreeMap<>();

    private Library() {
        RecordFunctions.addTo(this);
        StringFunctions.addTo(this);
        EncodingFunctions.addTo(this);
        HashFunctions.addTo(this);
        MathFunctions.addTo(this);
        TimeFunctions.addTo(this);
        TimeParts.addTo(this);
        CollectionFunctions.addTo(this);
        FileFunctions.addTo(this);
        RunFunctions.addTo(this);
        FieldFunctions.addTo(this);
    }

    public static Set<String> names() {
        return Collections.unmodifiableSet(ALL.definitions.keySet());
    }

    /** Each function with its parameters, less those that an expression from the network cannot call. */
    public static List<String> signatures() {
        return ALL.definitions.entrySet().stream()
                .filter(each -> !each.getKey().matches("(env|runtime):.*|sdc:hostname"))
                .filter(each -> FieldFunctions.subjectOf(each.getKey()) == Subject.RECORD)
                .map(each ->
                        each.getKey() + "(" + String.join(", ", each.getValue().parameters()) + ")")
                .toList();
    }

    static @Nullable Definition find(String name) {
        return ALL.definitions.get(name);
    }

    /** Adds a function that returns a Java object. {@code signature} is like {@code str:matches(s, regex)}. */
    void add(String signature, Function<FunctionCall, @Nullable Object> body) {
        addInPlace(signature, call -> call.out.set(body.apply(call)));
    }

    /** Adds a function that returns a reused value. Literal paths, patterns and charsets are checked at compile time. */
    void addInPlace(String signature, Function<FunctionCall, Value> body) {
        List<String> parameters = parameters(signature);
        boolean needsRecord = signature.matches("(record|pipeline|job|sdc|f|field):.*");
        addSpecial(signature, (parser, arguments) -> {
            FunctionCall call = new FunctionCall(arguments, body);
            parser.needsRecord |= needsRecord;
            for (int i = 0; i < arguments.size(); i++) {
                if (arguments.get(i) instanceof ExpressionNode.Constant) {
                    checkLiteral(call, i, parameters.get(i));
                }
            }
            return call;
        });
    }

    void addSpecial(String signature, Maker maker) {
        definitions.put(signature.substring(0, signature.indexOf('(')), new Definition(parameters(signature), maker));
    }

    private static void checkLiteral(FunctionCall call, int i, String parameter) {
        switch (parameter) {
            case "path" -> call.path(i);
            case "regex" -> call.regex(i);
            case "charset" -> call.charset(i);
            case "pattern" -> call.dateFormat(i, ZoneOffset.UTC);
            default -> {}
        }
    }

    private static List<String> parameters(String signature) {
        return Pattern.compile("\\w+")
                .matcher(signature.substring(signature.indexOf('(')))
                .results()
                .map(MatchResult::group)
                .toList();
    }
}
