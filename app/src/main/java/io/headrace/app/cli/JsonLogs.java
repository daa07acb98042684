package io.headrace.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.io.Documents;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOP_FallbackServiceProvider;

/** Logs a JSON object on each line, at the levels that {@code simplelogger.properties} gives the text logs. */
public final class JsonLogs extends NOP_FallbackServiceProvider {
    /** Must be called before anything logs. */
    static void install() {
        System.setProperty("slf4j.internal.verbosity", "WARN");
        System.setProperty("slf4j.provider", JsonLogs.class.getName());
    }

    @Override
    public ILoggerFactory getLoggerFactory() {
        return JsonLogger::new;
    }

    private static final class JsonLogger extends LegacyAbstractLogger {
        JsonLogger(String name) {
            this.name = name;
        }

        @Override
        public boolean isTraceEnabled() {
            return false;
        }

        @Override
        public boolean isDebugEnabled() {
            return false;
        }

        @Override
        public boolean isInfoEnabled() {
            return isWarnEnabled();
        }

        @Override
        public boolean isWarnEnabled() {
            return isErrorEnabled() && !name.startsWith("net.openhft");
        }

        @Override
        public boolean isErrorEnabled() {
            return !name.startsWith("org.apache.kafka");
        }

        @Override
        protected String getFullyQualifiedCallerName() {
            return JsonLogger.class.getName();
        }

        @Override
        protected void handleNormalizedLoggingCall(
                Level level,
                @Nullable Marker marker,
                String pattern,
                Object @Nullable [] arguments,
                @Nullable Throwable failure) {
            Map<String, Object> line = Documents.object(
                    "time",
                    Instant.now(),
                    "level",
                    level,
                    "logger",
                    name,
                    "message",
                    String.valueOf(MessageFormatter.basicArrayFormat(pattern, arguments)));
            if (failure != null) {
                StringWriter trace = new StringWriter();
                failure.printStackTrace(new PrintWriter(trace));
                line.put("exception", trace);
            }
            System.err.writeBytes((Documents.write(line) + "\n").getBytes(UTF_8));
        }
    }
}
