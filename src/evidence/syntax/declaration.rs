//! Lowers contracts and their members.

use tree_sitter::Node;

use super::{
    Definition, DefinitionKind, Function, FunctionKind, Import, Invocation, Location, Lowering,
    Record, StateVariable, Unit, Variable, children, expression,
};

impl Lowering<'_> {
    pub fn unit(&self, root: Node) -> Unit {
        let mut unit = Unit { definitions: vec![Definition::default()], ..Unit::default() };
        if root.is_error() {
            unit.definitions[0].damage = Some(self.line(root));
        }
        for node in children(root) {
            match node.kind() {
                "import_directive" => unit.imports.extend(self.import(node)),
                "contract_declaration" | "interface_declaration" | "library_declaration" => {
                    unit.definitions.push(self.definition(node));
                }
                _ => self.member(node, &mut unit.definitions[0]),
            }
        }
        unit
    }

    fn import(&self, node: Node) -> Option<Import> {
        let path = self.field_name(node, "source").trim_matches(['"', '\'']).to_owned();
        let words: Vec<_> = self.tokens.texts(self.range(node)).collect();
        let aliases = words.windows(3).filter(|words| words[1] == "as");
        let aliases = aliases.map(|words| (words[2].into(), words[0].into())).collect();
        (!path.is_empty()).then_some(Import { path, aliases })
    }

    fn definition(&self, node: Node) -> Definition {
        let mut definition = Definition {
            name: self.field_name(node, "name"),
            kind: match self.first_word(node) {
                "abstract" => DefinitionKind::Abstract,
                "interface" => DefinitionKind::Interface,
                "library" => DefinitionKind::Library,
                _ => DefinitionKind::Contract,
            },
            span: Some(self.span(node)),
            ..Definition::default()
        };
        for part in children(node) {
            match part.kind() {
                "inheritance_specifier" => definition.parents.push(self.invocation(part)),
                "contract_body" => {
                    children(part).into_iter().for_each(|node| self.member(node, &mut definition));
                }
                _ => definition.damage = definition.damage.or(self.damage(part)),
            }
        }
        if definition.functions.iter().all(|function| function.damage.is_none()) {
            definition.damage = definition.damage.or(self.damage(node));
        }
        definition
    }

    fn member(&self, node: Node, owner: &mut Definition) {
        let name = || self.field_name(node, "name");
        match node.kind() {
            "function_definition"
            | "modifier_definition"
            | "constructor_definition"
            | "fallback_receive_definition" => {
                return owner.functions.push(self.function(node, owner));
            }
            "state_variable_declaration" | "constant_variable_declaration" => {
                owner.variables.push(self.state_variable(node));
            }
            "struct_declaration" => {
                let fields = node.child_by_field_name("body").map(children).unwrap_or_default();
                let fields = fields.into_iter().map(|field| self.variable(field)).collect();
                owner.records.push(Record { name: name(), span: self.span(node), fields });
            }
            "enum_declaration" | "user_defined_type_definition" => owner.scalars.push(name()),
            "event_definition" | "error_declaration" => owner.signals.push(name()),
            "using_directive" => {
                let words = self.tokens.texts(self.range(node)).skip(1);
                owner.attached.extend(words.take_while(|&word| word != "for").map(Into::into));
            }
            _ => {}
        }
        owner.damage = owner.damage.or(self.damage(node));
    }

    fn state_variable(&self, node: Node) -> StateVariable {
        let mut words = self.tokens.texts(self.range(node)).take_while(|&word| word != "=");
        StateVariable {
            variable: self.variable(node),
            span: self.span(node),
            constant: words.any(|word| word == "constant"),
            value: self.field_expression(node, "value"),
        }
    }

    pub fn variable(&self, node: Node) -> Variable {
        let ty = node.child_by_field_name("type");
        Variable {
            name: self.field_name(node, "name"),
            ty: ty.map(|ty| expression::type_of(self.tokens, self.range(ty))).unwrap_or_default(),
            location: match &*self.field_name(node, "location") {
                "storage" => Location::Storage,
                "memory" | "calldata" => Location::Memory,
                _ => Location::Unstated,
            },
        }
    }

    pub fn parameters(&self, node: Node) -> Vec<Variable> {
        let parameters = children(node).into_iter().filter(|part| part.kind() == "parameter");
        parameters.map(|parameter| self.variable(parameter)).collect()
    }

    fn function(&self, node: Node, owner: &Definition) -> Function {
        let name = self.field_name(node, "name");
        let (kind, name) = match self.first_word(node) {
            "modifier" => (FunctionKind::Modifier, name),
            "constructor" => (FunctionKind::Constructor, "constructor".into()),
            "receive" => (FunctionKind::Fallback, "receive".into()),
            _ if name.is_empty() => (FunctionKind::Fallback, "fallback".into()),
            _ if name == owner.name => (FunctionKind::Constructor, name),
            _ => (FunctionKind::Function, name),
        };
        let mut cursor = node.walk();
        let parts: Vec<_> = node.children(&mut cursor).collect();
        let says = |words: &[&str]| {
            let attributes = parts.iter().filter(|part| part.kind() != "parameter");
            attributes.into_iter().any(|&part| words.contains(&self.first_word(part)))
        };
        let modifiers = parts.iter().filter(|part| part.kind() == "modifier_invocation");
        let modifiers = modifiers.map(|&part| self.invocation(part));
        let results = node.child_by_field_name("return_type");
        Function {
            name,
            kind,
            span: self.span(node),
            tokens: self.range(node),
            exposed: !says(&["internal", "private"]) && owner.kind != DefinitionKind::File,
            private: says(&["private"]),
            read_only: says(&["view", "pure", "constant"]),
            payable: says(&["payable"]),
            parameters: self.parameters(node),
            results: results.map(|results| self.parameters(results)).unwrap_or_default(),
            modifiers: modifiers.filter(|modifier| &*modifier.name != "constant").collect(),
            body: node.child_by_field_name("body").map(|body| self.statements(body, 0)),
            damage: self.damage(node),
        }
    }

    fn invocation(&self, node: Node) -> Invocation {
        let path = self.tokens.texts(self.range(node)).take_while(|&word| word != "(");
        Invocation {
            name: path.last().unwrap_or_default().into(),
            line: self.line(node),
            arguments: expression::arguments(self.tokens, self.range(node)),
        }
    }

    /// The line of the first error within a node.
    fn damage(&self, mut node: Node) -> Option<u32> {
        node.has_error().then(|| {
            while let Some(inner) = children(node).into_iter().find(Node::has_error) {
                node = inner;
            }
            self.line(node)
        })
    }
}
