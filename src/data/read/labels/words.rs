//! Every list of words that reading knows. Words are parted by spaces, and are written as
//! `vocabulary::simplified` leaves them. Units are in `vocabulary::unit_of`, with their sizes.

use super::terms::Quantity::{
    Force, Rate, Strain, Stress, Stroke, Temperature, Time, Torque, Twist,
};
use super::terms::Sense::{Doubtful, Nominal, Plastic, Target, True, Unstated};
use super::terms::{Key, Length, Quantity, Sense};
use crate::data::curves::TestType;

/// Names of columns.
pub const NAMES: &[(Quantity, Sense, &str)] = &[
    (Time, Unstated, "time zeit t 时间 時間"),
    (Temperature, Unstated, "temperature temperatur temp t 温度 溫度"),
    (Temperature, True, "tc tem thermocouple thermoelement pyrometer 热电偶"),
    (Temperature, Target, "ptemp"),
    (Rate, Unstated, "strainrate rate sr epsdot epsilondot edot epsrate doteps dotepsilon"),
    (Rate, Unstated, "phip phidot phipunkt dehnrate dehnungsrate dehngeschwindigkeit umformrate"),
    (Rate, Unstated, "umformgeschwindigkeit formanderungsgeschwindigkeit dehnungsgeschwindigkeit"),
    (Rate, Unstated, "应变速率 应变率 变形速率 應變速率 ひずみ速度"),
    (Rate, True, "phi*"),
    (Strain, Unstated, "strain eps epsilon dehnung stauchung 应变 應變 ひずみ"),
    (Strain, True, "phi umformgrad logstrain logarithmicstrain"),
    (Strain, Plastic, "peeq epsp"),
    (Stress, Unstated, "stress sigma spannung 应力 應力 応力"),
    (Stress, True, "flowstress kf fliessspannung fliesspannung 流变应力 流动应力 变形抗力"),
    (Force, Unstated, "force load kraft standardkraft standardforce f 力 载荷 负荷 压力 荷重"),
    (Stroke, Unstated, "stroke displacement disp position travel crosshead extension elongation"),
    (Stroke, Unstated, "weg standardweg standardtravel traversenweg hub 位移 行程 変位"),
    (Stroke, True, "jaw lgauge dl langenanderung"),
    (Torque, Unstated, "torque drehmoment 扭矩"),
    (Twist, Unstated, "twist twistangle angleoftwist torsion revolutions drehwinkel 扭转角 转角"),
];

/// Names whose unit overrules them: a force in MPa is a nominal stress, and a strain in mm a
/// stroke.
pub const BY_UNIT: &[(Quantity, Sense, &str)] = &[
    (Stress, Nominal, "standardkraft standardforce kraft force"),
    (Strain, Nominal, "standardweg standardtravel elongation reduction"),
    (Stroke, Unstated, "stauchung dehnung deformation verformung compression 变形"),
];

/// Words that may stand before or after a name.
pub const QUALIFIERS: &[(Sense, &str)] = &[
    (Plastic, "plastic plastische plastischer plast 塑性"),
    (True, "true wahrer wahre equivalent effective vonmises mises vergleichs measured actual ist"),
    (True, "真实 真 等效 实测"),
    (Nominal, "engineering eng technische 工程"),
    (Target, "nominal nominelle nenn 名义 公称 setpoint set soll target intended programmed 设定"),
    (Doubtful, "compressive tensile druck zug"),
    (Unstated, "deformation deform def testing test forming compression axial total"),
    (Unstated, "running elapsed experimental"),
    (Unstated, "specimen sample umform pruef pruf versuchs proben 变形 试验 实验 压缩 试样"),
];

/// What may follow a name without changing it: its symbol, or the gauge that it came from.
pub fn afterwords(quantity: Quantity) -> &'static str {
    match quantity {
        Time | Temperature => "t",
        Rate => "epsdot phidot phip",
        Strain => "eps phi extension displacement",
        Stress => "kf sigma",
        Force => "f",
        Stroke => "s dl",
        Torque | Twist => "m",
    }
}

/// Names of facts in header lines, index sheets and manifests.
pub const KEYS: &[(Key, &str)] = &[
    (
        Key::Name,
        "name file filename oldfilename test testid testname testno id specimen specimenid \
         specimenlabel specimenname probennr sample sampleid curve curveid condition run repeat \
         replicate datei dateiname probe versuch 试样 试样编号 编号 文件 文件名",
    ),
    (Key::Material, "material alloy grade werkstoff legierung 材料 合金"),
    (Key::TestType, "testtype typeoftest versuchsart 试验类型"),
    (Key::Measure, "measure"),
    (Key::Thermocouple, "thermocouple"),
    (Key::Friction, "frictionfactor reibfaktor 摩擦因子"),
    (Key::Exclude, "exclude excluded"),
    (Key::Corrections, "corrections"),
];
pub const LENGTHS: &[(Length, &str)] = &[
    (Length::Diameter, "diameter diameterd0 d0 durchmesser durchmesserd0 直径"),
    (Length::Height, "height heighth0 h0 anvilheight höhe höheh0 高度"),
    (Length::Gauge, "length lengthl0 l0 gaugelength gagelength lange langel0 长度 标距"),
    (Length::Breadth, "breadth breadthb0 b0"),
    (Length::AnvilWidth, "anvilwidth anvilwidthw"),
    (Length::BarrelDiameter, "barreldiameter maxdiameter dmax"),
    (Length::FinalHeight, "finalheight hf"),
];

/// Each type's whole words, and the parts of words that name it. The most particular comes first.
pub const TEST_TYPES: [(TestType, &str, &str); 4] = [
    (TestType::PlaneStrain, "plane psc", "planestrain flachstauch 平面应变"),
    (TestType::Torsion, "", "torsion 扭转"),
    (
        TestType::Cylinder,
        "cylinder uc axisymmetric upsetting",
        "compressi stauch druckversuch 压缩",
    ),
    (TestType::Tension, "tension tensile ut", "zugversuch 拉伸"),
];

/// What may stand before the name of a length.
pub const SPECIMEN: &str = "specimen sample testpiece initial anfangs proben 试样 原始";
/// What does not exclude a test.
pub const NO: &str = "no n false 0 nein 否";
/// Cells that mean "no reading".
pub const GAPS: &str = "- -- — na n/a nan #n/a #nv";
/// Units that are not converted, but must not pass for a remark.
pub const UNREAD_UNITS: &str = "bar hbar kbar hpa dapa tsi msi atm ton tons microstrain ueps ppm";
pub const UNREAD_NUMERATORS: &str = "% t ton tons";
/// In a column's name, these are no part of its test's conditions.
pub const NOT_A_LABEL: &str = "% eng engineering nominal rate error std sd predicted fit model";
/// A temperature after a word that starts so is another stage's,
pub const OTHER_STAGES: &str = "sht soak hold anneal solution aust homog aged ageing aging \
                                preheat reheat heating cooling quench ambient room max glüh 加热 \
                                保温 固溶";
/// and after one of these whole words it is that, or a grade such as AISI 440C.
pub const OTHER_SUBJECTS: &str = "hom aisi sus";
/// Words that may stand between such a word and its temperature.
pub const STAGE_FILLERS: &str = "at to temp temperature t";
/// Parts of the name of any temperature.
pub const TEMPERATURE_STEMS: &str = "temp 温度";
/// What stands directly before a number in a name. The first is nothing at all.
pub const TEMPERATURE_PREFIXES: &str = " t temp";
pub const RATE_PREFIXES: &str = "sr rate";
pub const MINUS: &str = "minus neg";
pub const MAYBE_MINUS: &str = "m tm";
/// What heads a list of units,
pub const UNIT: &str = "unit units einheit einheiten 单位";
/// and what begins or ends the name of a column of units, the longest first.
pub const UNIT_COLUMN: &str = "unitsof unitof units unit einheit 单位";
/// Words between a quantity and its unit in a title.
pub const UNIT_FILLERS: &str = "in per is are given values data of";
/// What speaks of nominal values: in a title, and in part or all of a word of a file's name.
pub const NOMINAL_PHRASES: &str =
    "engineeringstr engstr nominalstr technischespannung technischedehnung 工程应 名义应";
pub const NOMINAL_STEMS: &str = "engineering nominal technisch 工程 名义 公称";
pub const NOMINAL_WORDS: &str = "eng engg engr";
