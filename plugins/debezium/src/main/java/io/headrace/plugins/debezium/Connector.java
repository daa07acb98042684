package io.headrace.plugins.debezium;

import java.util.Locale;

/** The connectors that a config can name. */
public enum Connector {
    ORACLE("Oracle", "oracle.OracleConnector", 1521),
    SQLSERVER("Microsoft SQL Server", "sqlserver.SqlServerConnector", 1433),
    DB2("DB2", "db2.Db2Connector", 50000),
    INFORMIX("Informix", "informix.InformixConnector", 9088),
    MONGODB("MongoDB", "mongodb.MongoDbConnector", 27017),
    POSTGRESQL("PostgreSQL", "postgresql.PostgresConnector", 5432),
    MYSQL("MySQL", "mysql.MySqlConnector", 3306),
    MARIADB("MariaDB", "mariadb.MariaDbConnector", 3306);

    /** The value of {@code jdbc.vendor}. */
    public final String vendor;

    public final String className;
    public final int usualPort;

    Connector(String vendor, String className, int usualPort) {
        this.vendor = vendor;
        this.className = "io.debezium.connector." + className;
        this.usualPort = usualPort;
    }

    /** Its name in a config. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean readsBinlog() {
        return this == MYSQL || this == MARIADB;
    }

    /** Whether a table's name starts with its database, and not with a schema. */
    public boolean spansDatabases() {
        return readsBinlog() || this == MONGODB;
    }

    /**
     * Whether it marks the end of each transaction as the log does. The others infer the end from the next change, and
     * give the mark that change's offset, so that resuming from the mark would lose the change.
     */
    public boolean marksCommits() {
        return readsBinlog() || this == POSTGRESQL;
    }
}
