<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.headrace</groupId>
    <artifactId>headrace-engines</artifactId>
    <version>0.1.0</version>
    <relativePath>../../scripting/engines.xml</relativePath>
  </parent>
  <artifactId>headrace-jars-pulsar</artifactId>
  <packaging>pom</packaging>
  <description>Pulsar's broker. It has a class path of its own in the tests.</description>

  <!-- The broker's parts name two versions of this, which do not run together. -->
  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.opentelemetry</groupId>
        <artifactId>opentelemetry-bom</artifactId>
        <version>1.62.0</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.apache.pulsar</groupId>
      <artifactId>pulsar-broker</artifactId>
      <version>${pulsar.version}</version>
    </dependency>
  </dependencies>
</project>
