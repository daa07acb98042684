package io.headrace.plugins.debezium.embedded;

import io.headrace.engine.config.Secret;
import io.headrace.kit.remote.Remote;
import io.headrace.plugins.debezium.DebeziumConfig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** Puts a connector's failures into words, with a fix and without secrets. Debezium often keeps only a failure's text. */
final class Failures {
    static final String WAY_OUT = "To load the tables afresh, give the source's reload setting a new value.";

    private static final Pattern SECRET_NAME =
            Pattern.compile("(?i)password|passwd|pwd|secret|token|credential|jaas|\\.key$|\\.url$|connection\\.string");
    private static final Pattern URL_PASSWORD = Pattern.compile("(//[^/:@\\s]*:)[^@\\s]*@");
    private static final Pattern CLASS_NAME = Pattern.compile("\\b(?:[a-z\\d]+\\.)+\\w*(?:Exception|Error): ");
    private static final Pattern LOST =
            Pattern.compile("(?i)no longer available|HistoryLost|purged|Could not find first log|ORA-0129[12]");
    private static final Pattern LOGIN = Pattern.compile(
            "(?i)authentication failed|using password|Login failed|ORA-01017|role \\S+ does not exist|ERRORCODE=-4214|password is not");
    private static final Pattern PRIVILEGE = Pattern.compile(
            "(?i)denied|privilege|not authorized|must be (superuser|owner)|have (rights|access)|ORA-00942|SQLCODE=-551");
    private static final Pattern LOG_OFF = Pattern.compile(
            "(?i)wal_level|binlog_|binary logging|only supported on replica sets|ARCHIVELOG|supplemental");

    private final DebeziumConfig config;
    private final List<String> secrets = new ArrayList<>();

    Failures(DebeziumConfig config) {
        this.config = config;
        Secret password = config.password();
        if (password != null) {
            secrets.add(password.reveal());
        }
        config.properties().forEach((name, value) -> {
            if (SECRET_NAME.matcher(name).find()) {
                secrets.add(value.reveal());
            }
        });
        secrets.removeIf(String::isEmpty);
        secrets.sort(Comparator.comparing(String::length).reversed());
    }

    /** The result has no cause, since the log would print a cause's text as it is. */
    IOException explain(Throwable failure) {
        if (failure instanceof Remote.Trouble) {
            return of(String.valueOf(failure.getMessage()));
        }
        List<String> texts = Remote.causes(failure)
                .map(Throwable::getMessage)
                .filter(Objects::nonNull)
                .toList();
        String innermost = texts.isEmpty() ? failure.getClass().getSimpleName() : texts.get(texts.size() - 1);
        String cause = CLASS_NAME
                .matcher(innermost)
                .replaceAll("")
                .replace("Connector configuration is not valid. ", "")
                .replaceFirst("(?s)\\. The full response is.*", "")
                .replaceAll("\\s+", " ")
                .strip();
        return of(cause.replaceFirst("\\.$", "") + ". " + fix(String.join(" ", texts)));
    }

    IOException of(String causeAndFix) {
        String place = config.properties().containsKey(ConnectorProperties.MONGO_ADDRESS)
                ? ConnectorProperties.MONGO_ADDRESS
                : config.address();
        return new IOException(config.connector().vendor + " at " + place + ": " + conceal(causeAndFix));
    }

    String conceal(String text) {
        String concealed = text;
        for (String secret : secrets) {
            concealed = concealed.replace(secret, "(secret)");
        }
        return URL_PASSWORD.matcher(concealed).replaceAll("$1(secret)@");
    }

    private String fix(String text) {
        if (LOST.matcher(text).find()) {
            return WAY_OUT;
        }
        if (LOGIN.matcher(text).find()) {
            return "Check user and password.";
        }
        if (PRIVILEGE.matcher(text).find()) {
            return grant();
        }
        return LOG_OFF.matcher(text).find()
                ? logSetUp()
                : "Check host, port and database, and that the server is running.";
    }

    String grant() {
        return "Give the user "
                + switch (config.connector()) {
                    case POSTGRESQL ->
                        "REPLICATION, SELECT on the tables, and either a publication of them or their ownership and CREATE on the database.";
                    case MYSQL, MARIADB -> "SELECT, RELOAD, SHOW DATABASES, REPLICATION SLAVE and REPLICATION CLIENT.";
                    case MONGODB -> "the role read on the database, or readAnyDatabase if database is not set.";
                    case ORACLE ->
                        "LOGMINING, SELECT_CATALOG_ROLE, EXECUTE_CATALOG_ROLE, and SELECT and FLASHBACK on the tables.";
                    case SQLSERVER -> "SELECT on the tables and on the schema cdc, and the capture instances' role.";
                    case DB2 -> "SELECT on the tables and on the schema ASNCDC.";
                    case INFORMIX -> "SELECT on the tables, and access to the database syscdcv1.";
                };
    }

    private String logSetUp() {
        return switch (config.connector()) {
            case POSTGRESQL -> "Set wal_level = logical, and restart the server.";
            case MYSQL, MARIADB -> "Set log_bin, binlog_format = ROW and binlog_row_image = FULL.";
            case MONGODB -> "Run the server as a replica set.";
            case ORACLE -> "Turn on ARCHIVELOG, and supplemental logging of all the tables' columns.";
            case SQLSERVER, DB2, INFORMIX -> "Turn on change data capture for the database and its tables.";
        };
    }
}
