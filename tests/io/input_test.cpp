// Text tables, pipes, and a mutation fuzz of both readers.
#include <cmath>
#include <cstdlib>
#include <random>
#include <thread>

#include "any_bytes.hpp"
#include "files.hpp"
#include "io/records.hpp"

namespace locum::cli {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using Input = WithFolder;

struct Accepted {
  std::string text;
  std::string values;
  std::string name = {};
  std::string warning = {};
  std::optional<std::string> column = {};
};

const std::vector<Accepted> accepted{
    {"1\n-2.5\n+3e2\n.5", "1 -2.5 300 0.5"},
    {"\xEF\xBB\xBFv\r\n1\r\n2\r\n\r\n", "1 2", "v"},
    {"steam flow\r1\r2\r", "1 2", "steam flow"},
    {"v\nNA\nnull\n\"\"\nNaN\n1\ninf\n-inf\n", "nan nan nan nan 1 inf -inf", "v"},
    {"1\n\n \n2\n", "1 2", "", "2 blank rows, the first on line 2"},
    {"v\n1,5\n2\n3,25\n", "1.5 2 3.25", "v", "decimal comma"},
    {"time,value\n2024-01-01 00:00,1\n\n,\n2024-01-01 00:30,\n", "1 nan", "value"},
    {"2024-01-01 00:00,1\n2024-01-01 00:30,2\n", "1 2"},
    {"Zeit;Wert\n01.02.2024;1,234\n02.02.2024;-2\n", "1.234 -2", "Wert"},
    {"a;1,5\nb;2,5\n", "1.5 2.5"},
    {"t;v\nx;1.234\ny;0.5\n", "1.234 0.5", "v"},
    {"\u22121.5\n2\n", "-1.5 2"},
    {"v\n\"\"\n1\n", "nan 1", "v", "1 empty row, on line 2"},
    {"about 9.5\n1\n", "1", "about 9.5", "as the header"},
    {"t,v\n00:00,1\n00:01,2\nTotal,3\n", "1 2", "v", "skipped line 4 below"},
    {"a,b\n1,2\n,\n,\n", "1", "a", "skipped lines 3 to 4 below", "a"},
    {"a\tb\n1,5\t\n2,5\t3\n", "nan 3", "b", "", "b"},
    {"  a   b\n  1 \t 2\n 30  40  \n", "2 40", "b", "", "2"},
    {"1,5 2,5\n3,5 4,5\n", "1.5 3.5", "", "", "1"},
    {"1,\t2\n3,\t4\n", "1 3", "", "", "1"},
    {"time v\n2024-01-01 00:00 1\n2024-01-01 00:30 2\n", "1 2", "v"},
    {"day hour v\n2024-01-01 00:00 1\n2024-01-01 00:30 2\n", "1 2", "v"},
    {"Jan 5 2024,3\nJan 6 2024,4\n", "3 4", "", "line 1: split at commas"},
    {"time v\n2024-01-01 00:00:00 1,5\n2024-01-01 00:01:00 2,25\n", "1.5 2.25", "v"},
    {"id,2023,2024\na,1,2\nb,3,4\n", "2 4", "2024", "as the header", "2024"},
    {",2023,2024\n1,1,2\n2,3,4\n", "1 3", "2023", "as the header", "2023"},
    {"id,10,20\na,1,2\n", "10 1", "", "if it is a header", "2"},
    {"2023,2024\n1,2\n", "2023 1", "", "if it is a header", "1"},
    {"n,v\n1,12%\n2,13%\n", "1 2", "n", "column 2 \"v\" are numbers too"},
    {"n,v\n1,$5\n2,$6\n", "1 2", "n", "column 2 \"v\" are numbers too"},
    {"time,temp\n1,1\n2,3\n3,2\n", "1 3 2", "temp"},
    {",time,temp\n0,1,1\n1,2,3\n", "1 3", "temp"},
    {"station,2m_temp\na,1\nb,2\n", "1 2", "2m_temp"},
    {"10m_wind,2m_temp\n1,2\n3,4\n", "2 4", "2m_temp", "", "2m_temp"},
    {"1st,2nd\n1,2\n3,4\n", "2 4", "2nd", "as the header", "2nd"},
    {"time,temp,hum\ns,degC,pct\n1,1,2\n2,3,4\n", "1 3", "temp", "line 2 under the header", "temp"},
    {"when,flow\n-,[l/s]\n00:00,1\n00:01,2\n", "1 2", "flow", "line 2 under the header"},
    {"Site,Berlin\ntime,temp\n00:00,1\n00:01,2\n", "1 2", "temp", "skipped line 1 above"},
    {"Export\nv\n1\n2\n", "1 2", "v", "skipped line 1 above"},
    {"Export\nV\n1\n2\n", "1 2", "V", "skipped line 1 above"},
    {"1, 2,3\n4, 5,6\n", "3 6", "", "", "3"},
    {"error\n1\n2\n", "1 2", "error"},
    {"\"n, o\",\"v\n1\"\n\"a \"\"b\"\"\n\nc\",\" 1 \"\nd,2\n", "1 2", "v\n1"},
    {"# a \"note\n\nt,v\n00:00,1\n", "1", "v"},
    {"12\" pipe, A, B\nRate,100\n\nt,v\n00:00,1\n00:01,2\n", "1 2", "v",
     "skipped lines 1 to 2 above"},
    {"Export,,\nt,v,\n00:00,1,\n00:01,2,\n", "1 2", "v", "skipped line 1 above"},
    {"t,v\n00:00,1,\n00:01,2,\n", "1 2", "v"},
    {"# x y\n1 2\n3 4\n", "2 4", "y", "", "Y"},
    {",0\n0,5\n1,6\n", "5 6", "0", "as the header", "2"},
    {"time,7\n00:00,1\n00:01,2\n", "1 2", "7", "as the header"},
    {"a,b\n1,2\n,\n3,4\n", "1 nan 3", "a", "1 empty row", "a"},
    {"v,V\n1,2\n", "2", "V", "", "V"},
    {"a,Température\n1,2\n", "2", "Température", "", "TEMPÉRATURE"},
    {"id,v\n#1,5\n#2,6\n", "5 6", "v"},
    {"Date;Time;Power;Volts\n3/8/2011;00:00:00;0.350;233.500\n", "233.5", "Volts", "", "Volts"},
    {"t,v\n00:00,?\n00:01,n/a\n00:02,1\n00:03,#N/A\n00:04,None\n00:05,-\n", "nan nan 1 nan nan nan",
     "v"},
    {"#N/A\n2\n***\n", "nan 2 nan"},
    {"temp,sun (W/m\xB2)\n1,2\n", "1", "temp", "", "temp"},
    {"n,v\ncaf\xE9,1\n", "1", "v", "--encoding"},
    {"n,v\na,1\nthe 12\" pipe,2\n", "1 2", "v"},
    {"Month,Day,Hour,Watts\n1,1,0,3.5\n1,1,1,4\nTotals, , ,89\n", "3.5 4", "Watts", "line 4 below"},
    {"n,v\nJan,1\nFeb,2\nTotal,3\n", "1 2", "v", "line 4 below"},
    {"t,v\n00:00,1\nSubtotal,1\n00:01,2\n", "1 1 2", "v", "line 3, that may be a total"},
    {"#11. Flag, by day\n# period,roof\n#\n12:00,3.5\n", "3.5", "roof", "line 1 above"},
    {"'sample interval','P'\n'0.004 sec','mmHg'\n0,5\n1,6\n", "5 6", "P", "line 2 under", "P"},
    {"CH1,CH2,Start,Increment,\nVolt,Volt,-1.0e-03,1.0e-05\n3.5,-3.5,\n2,-2,\n", "-3.5 -2", "CH2",
     "line 2 under", "CH2"},
    {"#YY MM WSPD\n#yr mo speed\n2020 1 5\n2020 2 6\n", "5 6", "WSPD", "line 2 under", "WSPD"},
    {"time,air\n00:00,1\n00:01,2\n\nair: in \"degrees\", 2 m up\n# end\n", "1 2", "air",
     "5 to 6 below"},
    {"lat,lon\n52.1,13.4\n\nt,v\n1,5\n2,6\n3,7\n", "5 6 7", "v", "lines 1 to 2 above"},
    {"t  v\n----- -----\n1 5\n2 6\n", "5 6", "v", "line 2 under"},
    {"t,v\n-,-\n00:00,1\n", "1", "v", "line 2 under"},
    {"t,v\n00:00,1\n00:01,2\nNA,3\n", "1 2 3", "v", "line 4 may be a total"},
    {"t|v\n1|5\n2|6\n", "5 6", "v"},
    {"t,v\n1,1\nt,v\n2,2\n3,3\n", "1 2 3", "v", "repeated header row, on line 3"},
    {"name,code,2020,2021,2022,\na,b,,1,2,\nc,d,,3,4,\n", "1 3", "2021", "as the header", "2021"},
    {"n,a,b,c\nx,2020,2021,2022\ny,1,2,3\n", "2021 2", "b", "", "b"},
    {"geo\t2020-11\t2020-12\t2021-01\nAT\t1\t2\t3\n", "2", "2020-12", "as the header", "3"},
    {"% by 1 2\n% +/- 3\n1 5\n2 6\n", "5 6", "", "lines 1 to 2 above", "2"},
    {"year,v\n2020,1\n2021,2\n,3\n", "1 2 3", "v", "line 4 may be a total"},
    {"t,v,serial\n00:00,1,77\n00:01,2\n00:02,3\n", "1 2 3", "v"},
    {"TIMESTAMP,air\nTS,Deg C\n00:00,1\n", "1", "air", "line 2 under"},
    {"# day,v\n\n00:00,1\n", "1", "v"},
    {"site\tday\tv\n5s\t20d\t14n\nA\t2020-01-01\t7\n", "7", "v", "line 2 under"},
    {"t v\n1 9.5*\n2 8\n3 7\n4 6# Provisional\n", "9.5 8 7 6", "v", "2 footnote marks"},
    {"geo\tv\nAT\t1.5 p\nBE\t: c\nCZ\t2 \n", "1.5 nan 2", "v", "2 footnote marks"},
    {"t,v,event\n00:00,1\n00:01,2,Logged\n00:02,3,,\n00:03,4\n", "1 2 3 4", "v"},
    {"t,v,\n00:00,1,\n00:01,2\n00:02,3,\n", "1 2 3", "v"},
    {"t,v\na,\"1,234.5\"\nb,\"2,000\"\n", "1234.5 2000", "v"},
    {"t;v\na;1.234,5\nb;2.000\n", "1234.5 2000", "v"},
    {"PAR1,PAR2\n1,2\n", "2", "PAR2", "", "2"},
    {"1,2,NA,4,\n", "1 2 nan 4"},
    {"flow 1 2 3\n", "1 2 3"},
    {"v\n5\n6\n-99.99\n7\n8\n5\n6\n7\n", "5 6 -99.99 7 8 5 6 7", "v", "--missing -99.99"},
    {"v\n5\n6\n32767\n7\n8\n32767\n6\n7\n", "5 6 32767 7 8 32767 6 7", "v", "--missing 32767"},
    {"| n | v |\n|---|---|\n| a | 1 |\n| b | 2 |\n", "1 2", "v", "line 2 under"},
    {"| v |\n|-|\n| 1 |\n| 2 |\n| 3 |\n", "1 2 3", "v", "line 2 under"},
    {"a | v\n:-- | --:\n1 | 2\n", "2", "v", "line 2 under", "v"},
    {"Id CPU\n-- ---\n1 5\n2 6\n", "5 6", "CPU", "line 2 under", "CPU"},
    {"a,b\n--,--\n1,2\n3,--\n5,6\n", "nan 2 nan 6", "b", "1 empty row, on line 2", "b"},
    {"n,v\n-,-\na,1\n", "nan 1", "v", "1 empty row, on line 2"},
    {"v\n---\n1\n", "nan 1", "v", "1 empty row, on line 2"},
    {"n,v\na,1\nb,2\n---,---\nTotal,3\n", "1 2", "v", "lines 4 to 5 below"},
    {"n,v\nOslo,1\nRome,2\n\nAll sites,500\n", "1 2", "v", "line 5 below"},
    {"n,v\nAll Saints,1\nAll Saints,2\n", "1 2", "v"},
    {"n;v\na;0,1\nb;0,2\nc;0,3\nd;0,1\ne;0,2\nAll sites;0,9\n", "0.1 0.2 0.3 0.1 0.2", "v",
     "skipped line 7, which is the total"},
    {"n,v\nOslo,1\nRome,2\nEurope,500\n", "1 2 500", "v", "line 4 may be a total"},
    {"1\n2\n3\n1\n2\n9\n", "1 2 3 1 2 9", "", "--missing 9"},
    {"n,v\na,1\nb,2\nSource: agency,\n", "1 2", "v", "line 4 below"},
    {"n,v\na,1\nb,2\nProvisional,\n", "1 2 nan", "v", "line 4 as a gap"},
    {"year,v\n2020,5\n2021,6\n2022,7\nNotes\n1,Revised\n", "5 6 7", "v", "lines 5 to 6 below"},
    {"a;b;c\nx;1;2\n\nday;v;flag;note\n1.1.2020;5;G;Checked\n2.1.2020;6;G\n3.1.2020;7;G\n4.1.2020;"
     "8;G\n",
     "5 6 7 8", "v", "lines 1 to 2 above", "v"},
    {"geo\t2022\t2021\t2020\nAT\t1\t2\t3\n", "2", "2021", "as the header", "2021"},
    {"geo\tv\nAT\t2.5\nBE\t1.5 s\nCZ\t2\n", "2.5 1.5 2", "v", "1 footnote mark"},
    {"t,v\n00:00,12%\n00:01,\n00:02,-1.5%\n", "12 nan -1.5", "v", "the unit \"%\""},
    {"t,v\n00:00,-$5\n00:01,$6.50\n", "-5 6.5", "v", "the unit \"$\""},
    {"n,v\na,1%\n\nb,2%\n", "1 2", "v", "the unit"},
    {"2m,1,2,3\n", "1 2 3"},
    {"t,v\n00:00,+ 1.5\n00:01,-  2.5\n", "1.5 -2.5", "v"},
    {"1.5D+01\n-2.0D-01\n", "15 -0.2"},
    {"t;v\na;1\u2019234.5\nb;2\n", "1234.5 2", "v"},
    {"t,v\na,\"1,23,456.5\"\nb,\"2,000.5\"\n", "123456.5 2000.5", "v"},
    {"v\n5\n6\n3000\n7\n8\n5\n6\n7\n", "5 6 3000 7 8 5 6 7", "v"},
    // A first or last row that may be a sample is one.
    {"t,v\n00:00,1\n00:01,2\n,7\n", "1 2 7", "v", "line 4 may be a total"},
    {"t;v\n00:00;1\n00:01;2\n--;7\n", "1 2 7", "v", "line 4 may be a total"},
    {"t,v\n00:00,1\n00:01,2\nunknown,700\n", "1 2 700", "v", "line 4 may be a total"},
    {"t,v\n00:00,1\n00:01,2\n\nERR,7\n", "1 2 7", "v", "line 5 may be a total"},
    {"t,v\n\n00:00,1\n\n00:01,2\n\nunknown,7\n\n", "1 2 7", "v", "line 7 may be a total"},
    {"t,v\n00:00,1\n00:01,2\nNaT,\n", "1 2 nan", "v", "line 4 as a gap"},
    {"t,v\n00:00,1\n,2\n00:02,3\n", "1 2 3", "v", "line 3, that may be a total"},
    {",v\n0,5\n1,6\n,7\n", "5 6 7", "v", "line 4 may be a total"},
    {"t,v\nNA,NA\n00:01,2\n00:02,3\n", "nan 2 3", "v", "line 2, that may be"},
    {"t,v\nunknown,NA\n00:01,2\n00:02,3\n", "nan 2 3", "v", "line 2, that may be"},
    {"v,t\n,--\n2,00:01\n3,00:02\n", "nan 2 3", "v", "1 empty row"},
    {"t,v\nERR,\n00:01,2\n00:02,3\n", "nan 2 3", "v", "line 2, that may be"},
    {"n\tv\nSite 1\t5\nSite 2\t6\nSite 3\t\nSite 4\t\n", "5 6 nan nan", "v", "line 5 as a gap"},
    {"0%,2000,2012\n,,\n2%,2001,2009\n", "2012 2009", "", "", "3"},
    {"t,v,flag\n00:00,1,-\n00:01,2,7\n00:02,3,-\n", "1 2 3", "v",
     "column 3 \"flag\" are numbers too"},
    {"time,v\n0,-\n1,7\n2,-\n", "nan 7 nan", "v"},
    {"null null\n00:01 2\n00:02 3\n", "nan 2 3", "", "line 1, that may be", "2"},
    {"code,v\nB2,\n7-1,2\n7-2,3\n1A,4\nB3,\n", "nan 2 3 4 nan", "v"},
    {"1A,\nB2,1\n7-1,2\n7-2,3\n", "nan 1 2 3"},
    {"n,v\n%,1\na,2\n", "1 2", "v"},
    {"n,v\na,1\nb,2\n\nc,NA\n", "1 2 nan", "v", "line 5 as a gap"},
    {"v,t\n1,00:00\n\n,00:01\n", "1 nan", "v"},
    {"n,v\nSite: A,1\nSite: B,2\nSite: C,\n", "1 2 nan", "v", "line 4 as a gap"},
    {"n,v\nOslo,1\nRome,2\nGrand Rapids,2\n", "1 2 2", "v"},
    {"n,v\nOslo,1\nRome,2\nAll Saints,500\n", "1 2 500", "v", "line 4 may be a total"},
    {"n,v\na,1\nTotal,2\na,3\nTotal,3\n", "1 2 3 3", "v", "line 3, that may be a total"},
    {"n,v\na,1\nb,2\nc,3\nd,1\ne,2\nf,9\n", "1 2 3 1 2 9", "v", "--missing 9"},
    {"n,v\nNone,1\na,2\n7,1\n", "1 2 1", "v", "among the text"},
    {"note\tv\n\t1\n\t2\n\t3\nok\t4\nok\t5\nok\t6\nok\t\n", "1 2 3 4 5 6 nan", "v",
     "line 8 as a gap"},
    {"site,flow\n--,--\na,1\nb,2\n", "nan 1 2", "flow", "1 empty row, on line 2"},
    {"low,high\n--,--\n1,2\n3,4\n--,--\n", "nan 2 4 nan", "high", "2 empty rows", "high"},
    {"n\tv\tmonth\nQ1\t1\tJan 2000\nQ2\tNA\tFeb 2000\n", "1 nan", "v"},
    {"a|b\n-|-\n1|2\n3|4\n", "nan 2 4", "b", "1 empty row", "b"},
    {"t,v\n00:00,1\n00:01,2\n-,-\n", "1 2 nan", "v", "1 empty row, on line 4"},
    // These are no samples.
    {"t,v\n,-\n00:00,1\n00:01,2\n", "1 2", "v", "line 2 under"},
    {"t,v\n00:00,1\n00:01,2\n00:02,3\n00:03,1\n00:04,2\n,9\n", "1 2 3 1 2", "v",
     "skipped line 7, which is the total"},
    {"n,v\nOslo,1\nRome,2\nGrand Total,3\n", "1 2", "v", "line 4 below"},
    {"year,v\n2020,1\n2021,2\nMin,1\nMax,2\n", "1 2", "v", "lines 4 to 5 below"},
};

struct Refused {
  std::string text;
  std::string message;
  std::optional<std::string> column = {};
};

const std::vector<Refused> refused{
    {"", "holds no values"},
    {"t,v\n", "holds no values"},
    {"\"Title\nv\n1\n", "never closed; correct it, or give --skip 1"},
    {"1\n2\noops\n3\n", "line 3: \"oops\" in column 1 is not a number"},
    {"1.2.3\n2\n3\n", "line 1: \"1.2.3\""},
    {"\uff11\n2\n3\n", "line 1: \"\uff11\""},
    {"#REF!\n2\n3\n", "line 1: \"#REF!\""},
    {"v\n1\n0x10\n2\n", "line 3: \"0x10\""},
    {"v\n1\n1e999\n", "line 3: \"1e999\" in column 1 \"v\" is outside the range"},
    {"t,v\n00:00,oops\n00:01,1\n", "line 2: \"oops\""},
    {"n,v\na,oops\nb,1\n", "line 2: \"oops\""},
    {"t,v\n00:00,1\n00:01,x\n00:02,y\n", "line 3: \"x\""},
    {"2024-01-01 00:00:00 1,5\n2024-01-01 00:01:00 2,25\n", "decimal commas between spaces"},
    {"v\nERR\nERR\n2\n3\n4\n5\n", "line 2: \"ERR\""},
    {"v\nERR\n2\n3\n", "line 2: \"ERR\""},
    {"v\nwarming up\nwarming up\n2\n3\n4\n", "line 2: \"warming up\""},
    {"a,b\nERR,ERR\n1,2\n3,4\n", "line 2: \"ERR\"", "a"},
    {"n,v,\na,12kg,\nb,1,\nc,2,\n", "line 2: \"12kg\""},
    {"size,time\n1,2\n", "several columns hold numbers"},
    {"1,oops\n2,3\n4,5\n", "line 1: \"oops\"", "1"},
    {"a,b\n1,2\nx,y\n3,4\n", "line 3: \"x\"", "a"},
    {"v\n1,234\n2,345\n", "line 2: \"1,234\" in column 1 \"v\" may have a decimal mark or"},
    {"1\n2\n1,234\n", "line 3: \"1,234\" in column 1 may be two values"},
    {"1,234\n2,345\n", "If the commas are decimal commas"},
    {"t,v\na,\"1,234,567\"\n", "line 2: \"1,234,567\" in column 2 \"v\" has thousands separators"},
    {"t;v\na;1.234,5\nb;0.5\n", "line 3: \"0.5\" in column 2 \"v\" lacks the decimal mark"},
    {"t,v\n1,1\n2,2,x\n3,3\n", "line 3: the row that starts with \"2\" has 3 cells"},
    {"t v\n1 1\n2 2 2\n3 3\n", "line 3: the row that starts with \"2\" has 3 cells"},
    {"t;v\na;1,5\nb;1.234\n", "line 3: \"1.234\" in column 2 \"v\" has another decimal mark"},
    {"a;b\n1,5;1.234\n", "line 2: \"1.234\"", "b"},
    {"a,b\n1,2\n3\n4,5\n", "line 3: the row that starts with \"3\" has 1 cell, not 2", "a"},
    {"t,v\n00:00,1,5\n00:01,2,5\n", "has 3 cells, but line 1 names 2", "2"},
    {"n,v\na,1\n\"b,2\nc,3\n", "line 3: a quote is never closed"},
    {"n,v\na,1\n\"b\"c,2\nd,3\n", "line 3: a quote is misplaced"},
    {"t,a,b\n00:00,1,2\n", "several columns hold numbers: 2 \"a\", 3 \"b\""},
    {"v,v\n1,2\n", "several columns are called \"v\"", "v"},
    {"a,b\n1,2\n", "no column \"3\"; the columns are 1 \"a\", 2 \"b\"", "3"},
    {"a,b\n1,2\n", "no column \"0\"", "0"},
    {"a,\xB5\n1,2\n", "give --encoding", "\u00b5"},
    {"t,v\n00:00,1\nM\n00:02,3\n", "line 3: the row that starts with \"M\" has 1 cell"},
    {"v\n1\noops\n2\n3\n4\n5\n6\n", "--skip 3"},
    {"t,v\n1,1\n2,2\n3,3\n\nt,w\n4,4\n5,5\n", "line 6: \"w\""},
    {"t,v\n00:00,1\n00:01,M\n", "--missing"},
    {"t,v\n00:00,5 m\n00:01,2 km\n", "line 3: \"2 km\" in column 2 \"v\" lacks the unit"},
    {"t,v\n1,1\nAnnual\nt,v\n2,2\n", "head -n 2"},
    {"[1, 2, 3, 4, 5]\n", "\"5]\""},
    {"PK\3\4\x14", ".xlsx"},
    {"PAR1\x15\4", "read_parquet"},
    {"\x89HDF\r\n\x1a\n", "HDF5"},
    {"MATLAB 5.0 MAT-file\1IM", "writematrix"},
    {"RIFF\1\2\3\4WAVE", "WAV"},
    {"\xFF\xFEv\0"s, "--encoding UTF-16"},
    {"\x1F\x8B\x08", "gzip data is cut short"},
    {"\x1F\x8Bxxxxxxxxxx", "gzip data is damaged"},
    {"1\0\n\0"s, "line 1: not UTF-8"},
};

std::string join(const Array& array) {
  std::string text;
  for (const double value : array.values<double>()) text += detail::concat(value, " ");
  return text.substr(0, text.size() - 1);
}

std::string repeat(std::string_view text, std::size_t times) {
  std::string whole;
  while (times-- > 0) whole += text;
  return whole;
}

TEST_F(Input, ReadsTablesAsPeopleSaveThem) {
  for (const Accepted& table : accepted) {
    SCOPED_TRACE(table.text);
    Series series;
    EXPECT_NO_THROW(series = read_series(save(table.text), table.column));
    EXPECT_EQ(join(series.values), table.values);
    EXPECT_EQ(series.column, table.name);
    EXPECT_EQ(series.warnings.size(), table.warning.empty() ? 0U : 1U);
    for (const std::string& warning : series.warnings) {
      EXPECT_THAT(warning, HasSubstr(table.warning));
    }
  }
}

TEST_F(Input, TakesTheRowAboveAMarkdownRuleAsTheHeader) {
  const LoadedArray table = read_array(save("| 10 | 20 |\n|---|---|\n| 3 | 4 |\n| 5 | 6 |\n"));
  EXPECT_EQ(join(table.values), "3 4 5 6");
  EXPECT_THAT(table.warnings, testing::Contains(HasSubstr("took line 1 as the header")));
  EXPECT_EQ(join(read_series(save("| v |\n|-|\n| 1 |\n| --- |\n| 2 |\n"), {}).values), "1 nan 2");
}

TEST_F(Input, ReadsDashesAfterNamedRowsAsAGap) {
  for (const std::string note : {"", "\nSource: agency\n"}) {
    const Series series = read_series(save("n,v\na,1\nb,2\n--,--\n" + note), {});
    EXPECT_EQ(join(series.values), "1 2 nan");
    EXPECT_THAT(series.warnings, testing::Contains(HasSubstr("line 4 as a gap")));
  }
}

TEST_F(Input, TakesAColumnAsTextIfOnlyItsLastRowsHaveAny) {
  EXPECT_EQ(join(read_array(save("n,note,v\na,,1\nb,off,NA\nc,off,\n")).values), "1 nan nan");
}

TEST_F(Input, RefusesWhatItWouldHaveToGuess) {
  for (const Refused& table : refused) {
    const std::string message = error_of([&] { read_series(save(table.text), table.column); });
    EXPECT_THAT(message, HasSubstr(table.message)) << table.text;
    EXPECT_THAT(message, testing::StartsWith(path("data")));
  }
}

TEST_F(Input, OptionsGetPastRefusals) {
  for (const auto& [text, options, values] :
       std::vector<std::tuple<std::string, ReadOptions, std::string>>{
           {"1\noops\n2\n3\n", {.skip = 2}, "2 3"},
           {"t,v\n00:00,M\n00:01,-99.990\n00:02,1\n", {.missing = {"M", "-99.99"}}, "nan nan 1"},
           {"a:1\nb:2\n", {.separator = ':'}, "1 2"},
           {"10:00 1,5\n10:01 2,5\n", {.separator = ','}, "5 5"},
           {"10:00 1,5\n10:01 2,5\n", {.decimal = ','}, "1.5 2.5"},
           {"1,234\n2,345\n", {.decimal = ','}, "1.234 2.345"},
           {"t;v\na;1.234\nb;-1.234,5\nc;0,5\n", {.decimal = ','}, "1234 -1234.5 0.5"},
           {"t,v\na,\"1,234\"\nb,\"2,345\"\n", {.decimal = ','}, "1.234 2.345"},
           {"t,v\na,\"1,234.5\"\nb,2\n", {.decimal = '.'}, "1234.5 2"},
           {"\xFF\xFEv\0\n\0\x12\x22\x31\0\n\0"s, {.encoding = "UTF-16"}, "-1"}}) {
    EXPECT_EQ(join(read_series(save(text), {}, {}, options).values), values) << text;
  }
  const auto in = [&](const char* encoding) {
    return read_series(save("\xB5\n1\n"), {}, {}, {.encoding = encoding}).column;
  };
  EXPECT_EQ(in("latin-1"), "\u00b5");
  EXPECT_THAT(error_of([&] { in("utf-8"); }), HasSubstr("is not utf-8 text"));
  EXPECT_THAT(error_of([&] { in("runes"); }), HasSubstr("not known"));
}

TEST_F(Input, ReadsSeveralColumns) {
  const auto values = [](const std::vector<Series>& all) {
    std::string text;
    for (const Series& one : all) text += detail::concat(one.number, ": ", join(one.values), "; ");
    return text;
  };
  const std::string table = save("year,month,a,note,b,\n2024,1,1,x,2,\n2024,2,3,y,4,\n");
  EXPECT_EQ(values(read_columns(table, {})), "3: 1 3; 5: 2 4; ");
  EXPECT_EQ(values(read_columns(table, {"b", "3"})), "5: 2 4; 3: 1 3; ");
  EXPECT_EQ(read_columns(table, {}).back().labels[1], "2024-02");
  EXPECT_THAT(error_of([&] { read_columns(table, {"a", "3"}); }), HasSubstr("twice"));
  const std::string array = save(npy("'<f8'", "(2, 2)", bytes_of({1.0, 2.0, 3.0, 4.0})));
  EXPECT_EQ(values(read_columns(array, {})), "1: 1 3; 2: 2 4; ");
  EXPECT_EQ(values(read_columns(array, {"2"})), "2: 2 4; ");
  const std::string fortran = save(npy("'<f8'", "(2, 2)", bytes_of({1.0, 2.0, 3.0, 4.0}), true));
  EXPECT_EQ(values(read_columns(fortran, {"2", "1"})), "2: 3 4; 1: 1 2; ");
}

TEST_F(Input, CountsInfinitiesAsGaps) {
  EXPECT_EQ(read_series(save("1\nNA\n-inf\n2\n"), {}).gaps, 2);
}

TEST_F(Input, KeepsCheckingPastTheSampleAndAcrossReads) {
  const std::string rows = "a,b\r\n" + repeat("1.5,\r\n", 30'000);
  EXPECT_EQ(elements(read_series(save(rows), {}).values), std::vector(30'000, 1.5));
  EXPECT_THAT(error_of([&] { read_series(save(rows + "x,\r\n1,\r\n"), {}); }),
              HasSubstr("line 30002:"));
  EXPECT_THAT(error_of([&] { read_series(save(rows + "1,2\r\n"), {}); }),
              HasSubstr("line 30002: several columns"));
}

TEST_F(Input, RefusesPastTheLimits) {
  EXPECT_THAT(error_of([&] { read_series(save(std::string(max_line_bytes + 1, '1')), {}); }),
              HasSubstr("line 1: longer than the limit of 16 MiB"));
  EXPECT_THAT(error_of([&] { read_series(save(repeat("1\t", max_columns) + "1"), {}); }),
              HasSubstr("line 1: more than the limit of 100000 columns"));
}

TEST_F(Input, NamesWhyAFileCannotBeRead) {
  EXPECT_THAT(error_of([&] { read_array(path("absent")); }), HasSubstr("No such file"));
  EXPECT_THAT(error_of([&] { read_array(path("")); }), HasSubstr("Is a directory"));
}

TEST_F(Input, ReadsTheNumericColumnsAsAnArray) {
  const LoadedArray table = read_array(save("t,a,b,\n00:00,1,2,\n00:01,3,,\n"));
  EXPECT_EQ(to_string(table.values.shape()), "(2, 2)");
  EXPECT_EQ(join(table.values), "1 2 3 nan");
  EXPECT_THAT(table.warnings.at(0), HasSubstr("column 1 \"t\""));
  EXPECT_EQ(to_string(read_array(save("1\n2\n3\n")).values.shape()), "(3,)");
}

TEST_F(Input, LeavesIndexTimeAndEmptyColumnsOutOfAnArray) {
  for (const char* text : {",temp\n0,1\n1,3\n", "time,v\n1704067200,1\n1704067260,3\n",
                           "v,note\n1,\n3,\n", "Unnamed: 0,v\n0,1\n1,3\n"}) {
    const LoadedArray table = read_array(save(text));
    EXPECT_EQ(join(table.values), "1 3") << text;
    EXPECT_THAT(table.warnings, testing::ElementsAre(HasSubstr("left out"))) << text;
  }
  EXPECT_EQ(join(read_array(save("time\n1\n3\n")).values), "1 3");
}

TEST_F(Input, ReadsARowVectorAsASeries) {
  const std::string row = save(npy("'<f8'", "(1, 3)", bytes_of({1.0, 2.0, 3.0})));
  EXPECT_EQ(join(read_series(row, {}).values), "1 2 3");
}

std::string mutate(std::string bytes, std::mt19937& random) {
  constexpr std::string_view alphabet = "\n\n\r\t ,,;\"\"#.-:0199eN(')\xC3";
  for (auto edits = 1 + random() % 4; edits > 0; --edits) {
    const std::size_t at = random() % (bytes.size() + 1);
    const char letter = alphabet[random() % alphabet.size()];
    switch (random() % 5) {
      case 0:
        bytes.erase(at, 1 + random() % 8);
        break;
      case 1:
        bytes.insert(at, bytes.substr(random() % (at + 1), random() % 20));
        break;
      case 2:
        bytes.insert(at, 1, letter);
        break;
      case 3:
        bytes.replace(at, 1, 1, letter);
        break;
      default:
        bytes.replace(at, 1, 1, static_cast<char>(random()));
    }
  }
  return bytes;
}

TEST_F(Input, DamagedFilesGiveAResultOrAnErrorThatNamesThem) {
  const std::vector<std::string> arrays{
      npy("'>f2'", "(2, 3)", "abcdefghijkl", true), npy("'|b1'", "(4, 1)", "abcd", false, 2),
      npy("'>c8'", "()", "abcdefgh", false, 3), npy("'<i8'", "(0, 1000000000000000)", "", true)};
  const char* asked = std::getenv("LOCUM_FUZZ_ROUNDS");
  const int rounds = asked != nullptr ? std::atoi(asked) : 2000;
  std::mt19937 random(1);
  int results = 0;
  for (int round = 0; round < rounds; ++round) {
    const std::string bytes = mutate(round % 3 == 0 ? arrays[random() % arrays.size()]
                                                    : accepted[random() % accepted.size()].text,
                                     random);
    const auto choice = static_cast<std::uint8_t>(random());
    ASSERT_NO_THROW(results += read_any_bytes(save(bytes), std::ssize(bytes), choice))
        << testing::PrintToString(bytes);
  }
  EXPECT_GT(results, rounds / 20);
}

}  // namespace
}  // namespace locum::cli
