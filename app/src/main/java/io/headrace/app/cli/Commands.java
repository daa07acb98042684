package io.headrace.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.app.client.ServerEndpoint;
import io.headrace.core.config.FlowStart;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.config.ByteSize;
import io.headrace.engine.flow.Outage;
import io.headrace.kit.IoErrors;
import io.headrace.kit.config.Address;
import io.headrace.kit.config.Durations;
import io.headrace.kit.format.Format;
import io.headrace.server.Version;
import io.headrace.server.config.ConfigException;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;

/** The command line as a whole: its subcommands, and how failures become messages and exit statuses. */
@Command(
        name = "headrace",
        description =
                "Takes records over HTTP and TCP, keeps them on disk in one order, delivers them through flows, and replays them.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT)
public final class Commands {
    static final int FAILURE = 1;
    static final int BAD_USAGE = 2;

    /** Standard output, in UTF-8 whatever the locale. */
    static final PrintWriter OUT = new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true);

    /** Found at run time, since the bench module is built on the others and none may depend on it. */
    private static final String BENCH = "io.headrace.bench.BenchCommand";

    private static final List<Class<?>> OWN = List.of(
            RunCommand.class,
            SendCommand.class,
            ReplayCommand.class,
            VerifyCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            CheckCommand.class,
            PreviewCommand.class,
            TestCommand.class,
            EvalCommand.class,
            FlowCommand.class,
            ErrorsCommand.class,
            EraseCommand.class,
            TableCommand.class,
            GroupCommand.class,
            ValidateCommand.class,
            StatusCommand.class,
            ReloadCommand.class,
            InitCommand.class,
            ImportCommand.class,
            PluginCommand.class);

    private Commands() {}

    public static int execute(String... args) {
        CommandLine commands = new CommandLine(new Commands());
        // Describing every command takes a fifth of a second, so that is left for help and mistakes.
        OWN.stream()
                .filter(each -> args.length > 0
                        && requireNonNull(each.getAnnotation(Command.class))
                                .name()
                                .equals(args[0]))
                .forEach(commands::addSubcommand);
        if (commands.getSubcommands().isEmpty()) {
            OWN.forEach(commands::addSubcommand);
            commands.addSubcommand(bench())
                    .addSubcommand(new CompletionCommand())
                    .addSubcommand(new CommandLine.HelpCommand());
        }
        commands.getCommandSpec().version("headrace " + Version.number());
        commands.getSubcommands()
                .values()
                .forEach(each -> each.getCommandSpec().version("headrace " + Version.number()));
        return commands.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOut(OUT)
                .registerConverter(Address.class, converter(Address::parse))
                .registerConverter(ServerEndpoint.class, converter(ServerEndpoint::parse))
                .registerConverter(Duration.class, converter(Durations::parse))
                .registerConverter(ByteSize.class, converter(ByteSize::parse))
                .registerConverter(FlowStart.class, converter(FlowStart::parse))
                .registerConverter(Format.class, converter(Format::parse))
                .setParameterExceptionHandler((failure, unused) -> badUsage(failure))
                .setExecutionExceptionHandler((failure, command, unused) -> failed(failure))
                .execute(args);
    }

    private static Object bench() {
        try {
            return Class.forName(BENCH).getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The bench module is missing from the class path", e);
        }
    }

    private static <T> ITypeConverter<T> converter(Function<String, T> parser) {
        return text -> {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException | HeadraceException e) {
                throw new TypeConversionException(e.getMessage());
            }
        };
    }

    private static int badUsage(ParameterException failure) {
        CommandLine command = failure.getCommandLine();
        String message = String.valueOf(failure.getMessage());
        System.err.println("headrace: "
                + (message.matches("(?s)Unknown option.*'--token[='].*")
                        ? "There is no --token, since other users could see it. Set HEADRACE_TOKEN, or give --token-file."
                        : message));
        CommandLine.UnmatchedArgumentException.printSuggestions(failure, command.getErr());
        if (command.getSubcommands().isEmpty()) {
            System.err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        } else {
            command.usage(command.getErr());
        }
        return BAD_USAGE;
    }

    private static int failed(Exception failure) {
        if (failure instanceof ConfigException) {
            System.err.println(failure.getMessage());
            return BAD_USAGE;
        }
        if (failure instanceof HeadraceException known) {
            System.err.println("headrace: " + known.getMessage() + " (" + known.code() + ")");
            return Set.of(
                                    ErrorCode.BAD_PARAMETER,
                                    ErrorCode.EXPRESSION_INVALID,
                                    ErrorCode.CONFIG_REFUSED,
                                    ErrorCode.STREAM_NAME_INVALID,
                                    ErrorCode.STREAM_RESERVED)
                            .contains(known.code())
                    ? BAD_USAGE
                    : FAILURE;
        }
        if (failure instanceof Outage) {
            System.err.println("headrace: " + failure.getMessage());
        } else if (failure instanceof IOException || failure instanceof UncheckedIOException) {
            System.err.println("headrace: " + IoErrors.describe(failure));
        } else {
            LoggerFactory.getLogger(Commands.class).error("This is a fault in Headrace", failure);
        }
        return FAILURE;
    }
}
